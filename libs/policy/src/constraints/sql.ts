import { z } from 'zod';
import { listOf, textCheck, type Violation } from './check.js';
import { mayHideTsql, onlyKinds, sideEffect } from './sql-effects.js';
import { kindByOpening } from './sql-gaps.js';
import { loadParser, parseStatement, type Kinds } from './sql-parse.js';
import { DIALECTS, NAME_THE_DIALECT, type Dialect } from './sql-syntax.js';
import { splitStatements, type Token } from './sql-tokens.js';

const MAX_LENGTH = 16_384;
const KINDS = [
  'select',
  'insert',
  'update',
  'delete',
  'replace',
  'create',
  'alter',
  'drop',
  'truncate',
  'show',
  'describe',
  'explain',
];
/** Words that open a statement without naming its kind. */
const OPENERS = ['with', 'desc', 'values', 'table'];
/** A rule with no dialect tries these, the one with the lightest parser first. */
const DEFAULT_DIALECTS: readonly Dialect[] = ['postgresql', 'mysql', 'sqlite'];

/** To MySQL, DESCRIBE before a statement is EXPLAIN. */
const EXPLAIN =
  /^\s?(?:explain|desc|describe)\b(?:\s?\((?!\s?(?:select|with|values|table)\b)[\w\s,]*\)|(?:\s(?:analy[sz]e|verbose|extended|query\splan|(?:format\s?=\s?|using\s)\w+))*)\s?(?=\(|(?:select|with|values|insert|update|delete|replace|create|alter|drop|(?<!^\s?desc\w*\s)table)\b)/i;

const KIND_HELP = `must be one of ${KINDS.join(', ')}`;
const DIALECT_HELP = `must be one of ${DIALECTS.join(', ')}`;

const optionsSchema = z.strictObject({
  dialect: z.enum(DIALECTS, DIALECT_HELP).optional().describe("The database's dialect."),
  statements: listOf(z.string(KIND_HELP).toLowerCase().pipe(z.enum(KINDS, KIND_HELP))).describe(
    'The allowed kinds of statement.',
  ),
});
type Options = z.output<typeof optionsSchema>;

const dialectsOf = ({ dialect }: Options): readonly Dialect[] =>
  dialect ? [dialect] : DEFAULT_DIALECTS;

function parse(sql: string, tokens: readonly Token[], options: Options): Kinds | string {
  try {
    for (const dialect of dialectsOf(options)) {
      const kinds = parseStatement(sql, dialect);
      if (kinds) return kinds;
    }
  } catch {
    return "is nested past the limit of the parser's depth; write it more simply";
  }
  // PostgreSQL's parser has no gaps, and in T-SQL any word might start another statement.
  const goesByOpening = options.dialect
    ? options.dialect !== 'postgresql' && options.dialect !== 'tsql'
    : !mayHideTsql(tokens);
  const kind = goesByOpening ? kindByOpening(sql) : undefined;
  if (kind) return [kind];
  // The parser's own error quotes the query, so it is not passed on.
  return options.dialect
    ? `could not be parsed as SQL in the dialect ${options.dialect}; write it more simply`
    : `could not be parsed as SQL for PostgreSQL, MySQL or SQLite; write it more simply, ${NAME_THE_DIALECT}`;
}

function checkStatement(tokens: readonly Token[], options: Options): Violation {
  const { statements: allowed, dialect } = options;
  const effect = sideEffect(tokens, allowed, dialect);
  if (effect) return effect;

  const whole = tokens.map(({ text }) => text).join('');
  // EXPLAIN ANALYZE runs its statement, so that statement must be allowed too.
  const sql = whole.replace(EXPLAIN, '');
  if (sql !== whole && !allowed.includes('explain')) return onlyKinds(allowed);
  const first = /^[\s(]*([a-z]+)/.exec(sql.toLowerCase())?.[1] ?? '';
  if (first === 'explain' || ![...allowed, ...OPENERS].includes(first)) return onlyKinds(allowed);

  const kinds = parse(sql, tokens, options);
  if (typeof kinds === 'string') return kinds;
  return kinds.every((kind) => allowed.includes(kind)) ? undefined : onlyKinds(allowed);
}

function checkSql(sql: string, options: Options): Violation {
  const statements = splitStatements(sql, options.dialect);
  if (typeof statements === 'string') return statements;
  if (statements.length === 0) return 'must hold a statement';
  for (const tokens of statements) {
    const objection = checkStatement(tokens, options);
    if (objection !== undefined) return objection;
  }
  return undefined;
}

export const sqlSchema = optionsSchema.transform((options) => {
  dialectsOf(options).forEach(loadParser);
  return textCheck(MAX_LENGTH, (sql) => checkSql(sql, options));
});
