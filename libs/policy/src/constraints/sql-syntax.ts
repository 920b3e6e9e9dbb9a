import type { Violation } from './check.js';

export const DIALECTS = ['postgresql', 'mysql', 'sqlite', 'tsql', 'bigquery', 'snowflake'] as const;
export type Dialect = (typeof DIALECTS)[number];

const LEXEME_TYPES = [
  'blank',
  'lineComment',
  'blockComment',
  'string',
  'quotedName',
  'parameter',
  'number',
  'word',
  'symbol',
] as const;
type LexemeType = (typeof LEXEME_TYPES)[number];

export interface Lexeme {
  readonly type: LexemeType;
  readonly text: string;
  readonly end: number;
}

/** How a database, with its default settings, tells code from strings, names and comments. */
export interface Syntax {
  /** Has a named group for each type of lexeme. */
  readonly pattern: RegExp;
  readonly nestsComments?: boolean;
  /** Refuses what the database reads in a way that the pattern does not follow. */
  readonly objection?: (lexeme: Lexeme, sql: string) => Violation;
}

// No pattern ignores case, since the tags of dollar quotes must match exactly.
const DEFAULTS: Record<LexemeType, RegExp> = {
  blank: /[ \t\r\n]+/u,
  lineComment: /--[^\n]*/u,
  blockComment: /\/\*.*?\*\//u,
  string: /'(?:[^']|'')*'/u,
  quotedName: /"(?:[^"]|"")*"/u,
  parameter: /\?/u,
  number: /0[xX][\da-fA-F]+|0b[01]+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/u,
  word: /[\p{L}_][\p{L}\p{M}\p{N}_$]*/u,
  symbol: /\/\*|:=|./u,
};

function patternOf(own: Partial<typeof DEFAULTS>): RegExp {
  const groups = LEXEME_TYPES.map((type) => `(?<${type}>${(own[type] ?? DEFAULTS[type]).source})`);
  return new RegExp(groups.join('|'), 'suy');
}

const either = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'u');

const ESCAPED_STRING = /'(?:[^'\\]|\\.|'')*'/u;
/** To PostgreSQL and SQLite, every character past ASCII is a letter. */
const WIDE_WORD = /[a-zA-Z_\P{ASCII}][\w$\P{ASCII}]*/u;
const GROUPED_NUMBER =
  /0[xX][\da-fA-F_]+|0[oObB][0-7_]+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?/u;

const hint = ({ type, text }: Lexeme): Violation =>
  type === 'blockComment' && /^\/\*(?:m?!|\+)/i.test(text)
    ? 'must not contain executable comments or hints'
    : undefined;

const assignment = ({ text }: Lexeme): Violation =>
  text === ':=' ? 'must not assign variables' : undefined;

const postgresql: Syntax = {
  pattern: patternOf({
    string: either(
      DEFAULTS.string,
      // A string that goes on after a line break keeps its backslash escapes.
      /[eE]'(?:[^'\\]|\\.|''|'[ \t]*(?:--[^\r\n]*)?[\r\n](?:[ \t\r\n]|--[^\r\n]*[\r\n])*')*'/u,
      /(?<tag>\$(?:[a-zA-Z_\P{ASCII}][\w\P{ASCII}]*)?\$).*?\k<tag>/u,
    ),
    parameter: /\$\d+/u,
    number: GROUPED_NUMBER,
    // An E that no string follows is a name; one before a quote that is not closed is not.
    word: new RegExp(`(?![eE]')${WIDE_WORD.source}`, 'u'),
    symbol: /[eE]?'|\/\*|./u,
  }),
  nestsComments: true,
  objection(lexeme, sql) {
    if (/^u$/i.test(lexeme.text) && sql.startsWith('&"', lexeme.end)) {
      return 'must not spell a name with Unicode escapes';
    }
    return hint(lexeme);
  },
};

const mysql: Syntax = {
  pattern: patternOf({
    lineComment: /(?:#|--(?![^ \t\r\n]))[^\n]*/u,
    string: either(ESCAPED_STRING, /"(?:[^"\\]|\\.|"")*"/u),
    quotedName: /`(?:[^`]|``)*`/u,
    // A name may start with digits, as 2020_sales does.
    number: new RegExp(`(?!\\d+_)(?:${DEFAULTS.number.source})`, 'u'),
    word: new RegExp(`(?:\\d+(?=_))?${DEFAULTS.word.source}`, 'u'),
  }),
  objection: (lexeme) => hint(lexeme) ?? assignment(lexeme),
};

const sqlite: Syntax = {
  pattern: patternOf({
    quotedName: either(DEFAULTS.quotedName, /`(?:[^`]|``)*`|\[[^\]]*\]/u),
    parameter: /\?\d*|[:@$#](?:[\w$\P{ASCII}]|::)+/u,
    number: GROUPED_NUMBER,
    word: WIDE_WORD,
  }),
  // To SQLite, :name(...) is one parameter, whatever is inside.
  objection: ({ type, end }, sql) =>
    type === 'parameter' && sql[end] === '('
      ? 'must not have a parenthesis right after a parameter'
      : undefined,
};

const tsql: Syntax = {
  pattern: patternOf({
    quotedName: either(DEFAULTS.quotedName, /\[(?:[^\]]|\]\])*\]/u),
    number: /0[xX][\da-fA-F]*|\$?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/u,
    word: /[\p{L}_@#][\p{L}\p{M}\p{Nd}_@#$]*/u,
  }),
  nestsComments: true,
};

const bigquery: Syntax = {
  pattern: patternOf({
    lineComment: /(?:#|--)[^\n]*/u,
    // A backslash keeps a quote from ending a raw string too.
    string:
      /(?:[rR][bB]?|[bB][rR]?)?(?:(?<three>'{3}|"{3})(?:[^\\]|\\.)*?\k<three>|'(?!'')(?:[^'\\\r\n]|\\.)*'|"(?!"")(?:[^"\\\r\n]|\\.)*")/u,
    quotedName: /`(?:[^`\\\r\n]|\\.)*`/u,
    // Before a letter, the dot belongs to a name such as project-123.dataset.
    number: /0[xX][\da-fA-F]+|(?:\d+(?:\.(?![a-zA-Z_])\d*)?|\.\d+)(?:[eE][+-]?\d+)?/u,
  }),
  objection({ type, text }) {
    if (type === 'quotedName' && text.includes('\\')) return 'must not spell a name with escapes';
    return /^#\s*legacysql/i.test(text) ? 'must not switch to legacy SQL' : undefined;
  },
};

const snowflake: Syntax = {
  pattern: patternOf({
    lineComment: /(?:--|\/\/)[^\n]*/u,
    string: either(ESCAPED_STRING, /\$\$.*?\$\$/u),
    word: /(?:[\p{L}_]|\$\w)(?:[\p{L}\p{M}\p{N}_]|\$(?!\$))*/u,
    symbol: /->>|\/\*|./u,
  }),
  // Snowflake does not document how it reads these.
  objection({ type, text, end }, sql) {
    if (type === 'blockComment' && text.includes('/*', 2)) return 'must not nest comments';
    if (type === 'word' && sql[end] === '$') return 'must have a space before $$';
    if (text === '@' && /^\S*?(?:['"@]|--|\/[/*]|\$\$)/.test(sql.slice(end))) {
      return 'must put a stage with such punctuation in single quotes';
    }
    return undefined;
  },
};

export const SYNTAXES: Record<Dialect, Syntax> = {
  postgresql,
  mysql,
  sqlite,
  tsql,
  bigquery,
  snowflake,
};

export const NAME_THE_DIALECT = 'or have the policy name the `dialect`';

function commentDifference(text: string): string | undefined {
  if (text.startsWith('/*')) return text.includes('/*', 2) ? 'nested comments' : undefined;
  if (/^--[^ \t\r]/.test(text)) return '-- without a space after it';
  return /\r./s.test(text) ? 'a carriage return inside a comment' : undefined;
}

function quoteDifference(text: string): string | undefined {
  const quote = text.charAt(0);
  // PostgreSQL has no backticks, and reads what is between them as code.
  if (quote === '`' && /['"\\;#$([]|--|\/\*/.test(text)) return 'punctuation in backticks';
  const escapes = text.replaceAll('\\\\', '').includes(`\\${quote}`);
  return escapes ? 'a backslash before a quote' : undefined;
}

function symbolDifference({ text, end }: Lexeme, sql: string): string | undefined {
  if (text === '$' || text === '\\') return `${text} outside quotes`;
  if (text === '/' && sql[end] === '/') return '//';
  if (text === '&' && /\bu&['"]$/i.test(sql.slice(Math.max(0, end - 3), end + 1))) {
    return 'Unicode escapes';
  }
  // MySQL drops the rest of the line, which hides nothing from the check if no line follows.
  if (text === '#' && (sql[end] !== '>' || sql.trimEnd().includes('\n', end))) return '#';
  return undefined;
}

const SHARED_PATTERN = patternOf({
  quotedName: either(DEFAULTS.quotedName, /`[^`]*`/u),
  number: /0[xX][\da-fA-F]+|\$\d+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?/u,
  word: /[a-zA-Z_\P{ASCII}][\w\P{ASCII}]*/u,
});

/**
 * For one value with no dialect. It accepts only text in which PostgreSQL, MySQL and SQLite agree
 * on what is code, since a parser speaks for one of them at best.
 */
export function sharedSyntax(): Syntax {
  let [inBrackets, inParameter] = [false, false];

  function difference(lexeme: Lexeme, sql: string): string | undefined {
    const { type, text, end } = lexeme;
    // To SQLite, [...] is a quoted name, and :name(...) is one parameter, whatever is inside.
    if (inBrackets && text !== ']' && text.includes(']')) return 'a quoted ] inside [ ]';
    if (inBrackets && /^(?:[;']|insert|update|delete|create|alter|drop|grant|into)$/i.test(text)) {
      return 'a keyword, semicolon or lone quote inside [ ]';
    }
    if (text === '[' || text === ']') inBrackets = text === '[';
    if (inParameter && text === '(' && /^[^) \t\r\n]*(?:['"`[]|--|\/\*)/.test(sql.slice(end))) {
      return 'quotes in parentheses after a parameter';
    }
    inParameter = /^[@:$#]/.test(text) || (inParameter && (type === 'word' || type === 'number'));

    if (type === 'lineComment' || type === 'blockComment') return commentDifference(text);
    if (type === 'string' || type === 'quotedName') return quoteDifference(text);
    if (type === 'number' && /\w/.test(sql.charAt(end))) return 'letters right after a number';
    return symbolDifference(lexeme, sql);
  }

  return {
    pattern: SHARED_PATTERN,
    objection(lexeme, sql) {
      const found = difference(lexeme, sql);
      return (
        hint(lexeme) ??
        assignment(lexeme) ??
        (found &&
          `must not contain ${found}, which databases read in different ways; write it another way, ${NAME_THE_DIALECT}`)
      );
    },
  };
}

function endOfNestedComment(sql: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  return undefined;
}

/** Every character is in one lexeme. A quote or comment that is not closed is a symbol. */
export function lexemeAt(sql: string, start: number, { pattern, nestsComments }: Syntax): Lexeme {
  if (nestsComments && sql.startsWith('/*', start)) {
    const end = endOfNestedComment(sql, start);
    return end === undefined
      ? { type: 'symbol', text: '/*', end: start + 2 }
      : { type: 'blockComment', text: sql.slice(start, end), end };
  }
  pattern.lastIndex = start;
  const groups = pattern.exec(sql)?.groups ?? {};
  const type = LEXEME_TYPES.find((name) => groups[name] !== undefined) ?? 'symbol';
  return { type, text: sql.slice(start, pattern.lastIndex), end: pattern.lastIndex };
}
