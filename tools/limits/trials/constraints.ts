import { definition } from '../customer.js';
import { key, letters, repeating, times } from '../shapes.js';
import { MiB, trial, type Send, type Trial } from '../trial.js';

const PATH = { path: { within: ['/srv'], except: ['**/.env*'] } };
const SQL = { sql: { statements: ['select'] } };

const constrained =
  (constraint: object, make: (size: number) => unknown, argument = 'value'): Send =>
  async (customer, size) => {
    await customer.setPolicy({ require: [{ arguments: { [argument]: constraint } }] });
    await customer.call({ value: make(size) });
  };

const longest = (
  name: string,
  limit: number,
  rule: object,
  make: (size: number) => string,
): Trial =>
  trial(
    `constraint: ${name}`,
    60,
    limit,
    new RegExp(`${limit} characters`),
    constrained(rule, make),
  );

const path = (size: number): string => '/srv/'.padEnd(size, 'ab/');
const columns = (count: number): string => `select ${times(count, key).join()} from t`;

export const CONSTRAINTS = [
  longest('path', 4096, PATH, path),
  longest('oneOf', 4096, { oneOf: ['/srv/**'] }, path),
  longest('noneOf', 4096, { noneOf: ['**/.git/**'] }, path),
  longest('command', 8192, { command: { programs: ['ls'] } }, repeating('ls', ' -l | ls', '')),
  longest('url', 8192, { url: { hosts: ['a.invalid'] } }, (size) =>
    'https://a.invalid/'.padEnd(size, 'ab/'),
  ),
  longest(
    'email',
    2048,
    { email: { domains: ['a.invalid'] } },
    repeating('', 'ab@a.invalid, ', 'c@a.invalid'),
  ),
  longest('sql', 16_384, SQL, (size) => `select '${letters(size - 9)}'`),
  trial(
    'constraint: levels of sql',
    1,
    20,
    /20 levels/,
    constrained(SQL, (size) => `select ${'('.repeat(size)}1${')'.repeat(size)}`),
  ),
  trial(
    'constraint: depth of the sql parser',
    5,
    { below: 800 },
    /parser's depth/,
    constrained(
      { sql: { ...SQL.sql, dialect: 'mysql' } },
      (size) => `select 1${'+1'.repeat(size)}`,
    ),
  ),
  // Each %25 is one more reading.
  trial(
    'constraint: readings',
    1,
    64,
    /64 readings/,
    constrained(PATH, (size) => `/srv/%${'25'.repeat(size - 2)}41`),
  ),
  trial('constraint: entries', 10, 1000, /1000 entries/, (customer, size) =>
    constrained({ oneOf: times(size, (index) => `${key(index)}*`) }, () => key(size - 1))(
      customer,
      size,
    ),
  ),
  trial(
    'constraint: time',
    1,
    { below: 20_000 },
    /750 ms/,
    constrained(SQL, (size) => times(size, () => columns(20)), 'value[]'),
  ),
  trial('schema: time', 100, { below: 4 * MiB }, /750 ms/, async (customer, size) => {
    const allOf = times(200, (index) => ({ pattern: `^(x|${key(index)})*$` }));
    const schema = JSON.stringify({ properties: { value: { allOf } } });
    await customer.replaceServer({ tools: [definition('tool', schema)] });
    await customer.call({ value: letters(size) });
  }),
];
