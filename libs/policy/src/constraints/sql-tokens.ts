import type { Violation } from './check.js';
import { lexemeAt, sharedSyntax, SYNTAXES, type Dialect, type Lexeme } from './sql-syntax.js';

export interface Token {
  /** Only a `word` can be a keyword. A name after a dot counts as `quoted`. */
  readonly kind: 'word' | 'quoted' | 'other';
  /** In lower case, and without its quotes. */
  readonly name: string;
  /** As the parser gets it, after a space or line break if something blank or a comment came before. */
  readonly text: string;
}

/** A few more nested calls overflow the stack of the parser for all but PostgreSQL. */
const MAX_DEPTH = 20;

function commonObjection({ type, text, end }: Lexeme, sql: string, dialect?: Dialect): Violation {
  if (type === 'lineComment' && /[\r\u2028\u2029]./s.test(text)) {
    return 'must end each comment with a line feed';
  }
  // SQL Server ends a number at a letter, as in 1EXEC, and MySQL sometimes does.
  if (type === 'number' && /\w/.test(sql.charAt(end))) {
    return 'must not have letters right after a number; add a space, or quote the name';
  }
  // Some databases take a space past ASCII for a space, and some for a letter.
  if (/^(?:word|parameter)$/.test(type) && /[\s\u180e\u200b]/.test(text)) {
    return 'must not contain unusual spaces outside quotes';
  }
  if (type !== 'symbol') return undefined;
  if (/^(?:\/\*|e?'|")$/i.test(text) || (text === '`' && dialect !== 'postgresql')) {
    return 'has a quote or comment that is not closed';
  }
  const isStray =
    /[\\$\P{ASCII}]/u.test(text) || (text === '[' && /^(?:sqlite|tsql)$/.test(dialect ?? ''));
  return isStray
    ? 'has a character that belongs in quotes, or a quote that is not closed'
    : undefined;
}

function contentOf({ text }: Lexeme, dialect?: Dialect): string {
  if (text.startsWith('$')) return text.slice(text.indexOf('$', 1) + 1, -text.indexOf('$', 1) - 1);
  const quoted = text.replace(/^[a-z]+/i, '');
  const width = dialect === 'bigquery' && /^(?:'{3}|"{3})/.test(quoted) ? 3 : 1;
  return quoted.slice(width, -width);
}

/**
 * A parser never sees a comment, an escape or an unusual quote, so it cannot split the text in
 * another way than the database does.
 */
function tokenOf(lexeme: Lexeme, sql: string, dialect?: Dialect): Token {
  const { type, text, end } = lexeme;
  if (type === 'string' || type === 'quotedName') {
    const content = contentOf(lexeme, dialect);
    const plain = content.replace(type === 'string' ? /['"`\\\r\n]/g : /['"`\\[\]]/g, '\ufffd');
    const quoted = type === 'string' ? `'${plain}'` : text.charAt(0) + plain + text.slice(-1);
    return { kind: 'quoted', name: content.toLowerCase(), text: quoted };
  }
  const name = text.toLowerCase();
  if (type === 'word') return { kind: 'word', name, text };
  if (type === 'parameter' && dialect === 'sqlite') return { kind: 'other', name: '?', text: '?' };
  // To MySQL, 1--1 is a subtraction.
  const opensComment = /^(?:--|\/\/|\{#)/.test(text + sql.charAt(end));
  return { kind: 'other', name, text: opensComment ? `${text} ` : text };
}

/** What comes next is no keyword, as in `orders.update` or Snowflake's `payload:delete`. */
function awaitsMember(tokens: readonly Token[], dialect?: Dialect): boolean {
  const [owner, mark] = [tokens.at(-2), tokens.at(-1)?.text];
  const isMark = mark === '.' || (mark === ':' && dialect === 'snowflake');
  return isMark && owner !== undefined && owner.kind !== 'other';
}

/** Splits SQL into statements of tokens, or objects. */
export function splitStatements(sql: string, dialect?: Dialect): Token[][] | string {
  if (/(?![\t\n\r])\p{Cc}/u.test(sql)) return 'must not contain control characters';
  const syntax = dialect ? SYNTAXES[dialect] : sharedSyntax();
  const statements: Token[][] = [[]];
  let [at, space, depth] = [0, '', 0];

  while (at < sql.length) {
    const lexeme = lexemeAt(sql, at, syntax);
    const { type, text } = lexeme;
    at = lexeme.end;
    const objection = syntax.objection?.(lexeme, sql) ?? commonObjection(lexeme, sql, dialect);
    if (objection) return objection;

    if (type === 'blank' || type === 'lineComment' || type === 'blockComment') {
      // PostgreSQL joins two strings that a line break parts.
      space = space === '\n' || (type === 'blank' && /[\r\n]/.test(text)) ? '\n' : ' ';
      continue;
    }
    // Snowflake chains statements with ->>.
    if (text === ';' || text === '->>') statements.push([]);
    else {
      const tokens = statements.at(-1) ?? [];
      const token = tokenOf(lexeme, sql, dialect);
      const isName = token.kind === 'word' && !space && awaitsMember(tokens, dialect);
      tokens.push({ ...token, text: space + token.text, ...(isName && { kind: 'quoted' }) });
      const bare = bareAt(tokens, tokens.length - 1);
      if (bare === '(' || bare === 'case') depth++;
      if (bare === ')' || bare === 'end') depth = Math.max(0, depth - 1);
      if (depth > MAX_DEPTH) return `is nested past the limit of ${MAX_DEPTH} levels`;
    }
    space = '';
  }
  return statements.filter((tokens) => tokens.length > 0);
}

/** The keyword or symbol at a place, or '' for anything in quotes and past either end. */
export const bareAt = (tokens: readonly Token[], at: number): string =>
  tokens[at]?.kind === 'quoted' ? '' : (tokens[at]?.name ?? '');
