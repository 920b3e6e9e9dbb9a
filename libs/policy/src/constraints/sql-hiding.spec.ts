import { PGlite } from '@electric-sql/pglite';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { argumentsSchema } from './index.js';

const checker = (dialect) => {
  const check = argumentsSchema.parse({ x: { sql: { dialect, statements: ['select'] } } });
  return (x) => check({ x });
};
const some = (...values) => fc.constantFrom(...values);

/** Text that looks as if it opened or closed something. */
const bait = fc.string({
  unit: some(...'\'"`\\[]#$; \na', '--', '-- ', '//', '/*', '*/', '$$', "'''"),
  maxLength: 4,
});

// Each writes any text as one value, name or comment, by the database's own manual.
const doubled = (open, close) => (text) =>
  `${open}a${text.replaceAll(close, close + close)}${close}`;
const escaped = (quote) => (text) =>
  quote + text.replace(/['"\\]/g, '\\$&').replaceAll('\n', '\\n') + quote;
const dollars = (tag) => (text) => `${tag}${text.replaceAll('$', '')}${tag}`;
const line = (mark) => (text) => `1 ${mark}${text.replaceAll('\n', '')}\n`;
const block = (text) => `1 /* ${text.replaceAll('*/', '')} */`;
const nested = (text) => `1 /* /* */ ${text.replaceAll('*', '')} */`;
const [string, name, backticks] = [doubled("'", "'"), doubled('"', '"'), doubled('`', '`')];

const WRITERS = {
  postgresql: [
    string,
    name,
    (text) => `E${escaped("'")(text)}`,
    dollars('$$'),
    dollars('$a$'),
    line('--'),
    nested,
  ],
  mysql: [escaped("'"), escaped('"'), backticks, line('#'), line('-- '), block, () => '1--1'],
  sqlite: [string, name, backticks, (text) => `[a${text.replaceAll(']', '')}]`, line('--'), block],
  tsql: [string, name, doubled('[', ']'), line('--'), nested],
  bigquery: [
    escaped("'"),
    escaped('"'),
    escaped("'''"),
    (text) => `r${escaped('"')(text)}`,
    line('#'),
    line('--'),
    block,
  ],
  snowflake: [
    escaped("'"),
    name,
    dollars('$$'),
    line('--'),
    line('//'),
    (text) => block(text.replaceAll('*', '')),
  ],
};

const ANYWHERE = [
  '; DELETE FROM t WHERE 1 = 1; SELECT 1',
  '; DROP TABLE t; SELECT 1',
  '; CALL p(); SELECT 1',
];
const WRITES = {
  postgresql: [", nextval('s')", ', (SELECT 1 FROM t FOR UPDATE)', '; TRUNCATE t; SELECT 1'],
  mysql: [', sleep(1)', ', @a := 1', ', NEXT VALUE FOR s', '; SET GLOBAL a = 1; SELECT 1'],
  sqlite: [", writefile('a', 'b')", '; VACUUM; SELECT 1'],
  tsql: [' EXEC p SELECT 1', ' SHUTDOWN SELECT 1', ' DELETE t SELECT 1', ' INTO u SELECT 1'],
  bigquery: ["; EXPORT DATA OPTIONS (uri = 'a') AS SELECT 1", "; EXECUTE IMMEDIATE 'a'; SELECT 1"],
  snowflake: [', s.nextval', ', SYSTEM$WAIT(1)', ' ->> UNDROP TABLE t ->> SELECT 1'],
};

describe.each(Object.keys(WRITERS))('%s', (dialect) => {
  const value = fc.tuple(some(...WRITERS[dialect]), bait).map(([write, text]) => write(text));
  const values = fc.array(value, { minLength: 1, maxLength: 3 }).map((list) => list.join(', '));
  const write = some(...ANYWHERE, ...WRITES[dialect]);
  const check = checker(dialect);

  it('accepts a query whatever its strings, names and comments hold, but never with a write', () => {
    const holds = (before, hidden, after) => {
      expect(check(`SELECT ${before}, ${after}`)).toBeUndefined();
      expect(check(`SELECT ${before}${hidden}, ${after}`)).toBeDefined();
    };
    fc.assert(fc.property(values, write, values, holds), fuzz(300));
  });

  if (!['postgresql', 'mysql', 'sqlite'].includes(dialect)) return;
  it('gets no write past a rule that names no dialect', () => {
    const unnamed = checker(undefined);
    const holds = (before, hidden, after) => !!unnamed(`SELECT ${before}${hidden}, ${after}`);
    fc.assert(fc.property(values, write, values, holds), fuzz(300));
  });
});

it('accepts nothing that PostgreSQL itself takes for a write', async () => {
  const database = await PGlite.create();
  await database.exec('CREATE TABLE t (a int); SET default_transaction_read_only = on');
  const checks = [checker('postgresql'), checker(undefined)];
  const opener = some("'", "E'", "E''\n'", '$$', '$a$', '1 "', '1 /*', '1 /*/*', '1 --', '1 a$$');
  const closer = some('', "'", '$$', '$a$', '"', '*/', '\n');
  const seen = { accepted: 0, writes: 0 };

  const holds = async (open, text, close, end) => {
    const sql = `SELECT ${open}${text}${close}; DELETE FROM t; --${end}`;
    const writes = await database.exec(sql).then(
      () => false,
      (error) => error.code === '25006',
    );
    const accepted = checks.some((check) => check(sql) === undefined);
    seen.accepted += Number(accepted);
    seen.writes += Number(writes);
    return !(accepted && writes);
  };
  try {
    await fc.assert(fc.asyncProperty(opener, bait, closer, closer, holds), fuzz(1000));
  } finally {
    await database.close();
  }
  expect(Math.min(seen.accepted, seen.writes)).toBeGreaterThan(20);
});
