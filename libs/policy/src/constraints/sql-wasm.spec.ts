import { runInNewContext } from 'node:vm';
import { describe, expect, it, jest } from '@jest/globals';
import { DIALECTS } from './sql-syntax.js';

const compiled = jest.fn(Reflect.construct);
WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: compiled });
const started = jest.fn(Reflect.construct);
WebAssembly.Instance = new Proxy(WebAssembly.Instance, { construct: started });
const { argumentsSchema } = await import('./index.js');
const { pgQuery, polyglot } = await import('./sql-wasm.js');

const checker = (dialect) => {
  const check = argumentsSchema.parse({ x: { sql: { dialect, statements: ['select'] } } });
  return (x) => check({ x });
};

it('loads a parser once, when a rule first needs it', () => {
  argumentsSchema.parse({ x: { oneOf: ['a'] } })({ x: 'a' });
  expect(compiled).toHaveBeenCalledTimes(0);
  const check = checker('postgresql');
  // Before any call, whose time limit would have to cover it.
  expect(started).toHaveBeenCalledTimes(1);
  check('SELECT FROM WHERE');
  expect(compiled).toHaveBeenCalledTimes(1);
  for (const dialect of [undefined, ...DIALECTS]) checker(dialect);
  expect(compiled).toHaveBeenCalledTimes(2);
});

// One dialect for each parser.
describe.each(['postgresql', 'tsql'])('with the dialect %s', (dialect) => {
  const expectToWork = (check) => {
    expect(check('SELECT a FROM t WHERE b = 1')).toBeUndefined();
    expect(check('SELECT a FROM t WHERE')).toContain('could not be parsed');
  };

  it('takes 20 levels, and no more', () => {
    const nested = (levels) => `SELECT ${'abs('.repeat(levels)}1${')'.repeat(levels)}`;
    expect(checker(dialect)(nested(20))).toBeUndefined();
    expect(checker(dialect)(nested(21))).toContain('limit of 20 levels');
  });

  it('keeps its instance of the parser until that runs out of stack', () => {
    const parser = dialect === 'postgresql' ? pgQuery : polyglot;
    expectToWork(checker(dialect));
    started.mockClear();
    expect(() => parser.parse(`SELECT 1${'+1'.repeat(50_000)}`, dialect)).toThrow('call stack');
    expect(started).toHaveBeenCalledTimes(0);
    expectToWork(checker(dialect));
    expect(started).toHaveBeenCalledTimes(1);
  });

  it('goes on working after time limits have cut the parser short', () => {
    const check = checker(dialect);
    const work = () => {
      for (;;) check(`SELECT ${'(1), '.repeat(100)}1`);
    };
    for (let timeout = 1; timeout <= 12; timeout++) {
      expect(() => runInNewContext('work()', { work }, { timeout })).toThrow('timed out');
      expectToWork(check);
    }
  });
});

it.each([`1${'+1'.repeat(8000)}`, `${'NOT '.repeat(4000)}1`, `${'- '.repeat(4000)}1`])(
  'refuses what is too deep for the parser (%#)',
  (deep) => expect(checker('bigquery')(`SELECT ${deep}`)).toContain("the parser's depth"),
);
