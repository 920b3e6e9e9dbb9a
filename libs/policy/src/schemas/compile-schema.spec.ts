import { expect, it } from '@jest/globals';
import { compileSchema } from './index.js';

function verdict(schema: unknown, value: unknown): string | undefined {
  const compiled = compileSchema(schema);
  if ('fault' in compiled) throw new Error(compiled.fault);
  return compiled.validate(value);
}
const draft = (name: string): string => `http://json-schema.org/${name}/schema#`;
const lookahead = { pattern: '^(?=a)' };

it.each<[object, unknown, string | undefined]>([
  [{ properties: { b: { type: 'string' } } }, { b: 1 }, 'a.b must be a string'],
  [{ required: ['toString'] }, {}, 'a.toString is missing'],
  [{ items: { type: 'integer' } }, [2n ** 60n, '1'], 'a[1] must be an integer'],
  [{ maximum: 5 }, 2n ** 60n, 'a must be at most 5'],
  [{ multipleOf: 0.01 }, 19.99, undefined],
  [{ format: 'email', id: 'a', nullable: true, 'x-y': 1 }, 'b', undefined],
  [{ enum: ['b', { c: 1 }] }, { valueOf: 1 }, 'a must be one of "b", {"c":1}'],
  [{ const: { b: 1, c: 2 } }, { c: 2, b: 1 }, undefined],
  [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, 1, 'a must be a string or null'],
  [{ additionalProperties: false }, { b: 1 }, 'a.b is not in the schema'],
  [{ additionalProperties: false }, { k3y9x7: 1 }, 'a.* is not in the schema'],
  [
    { uniqueItems: true },
    [
      { b: 1, c: 2 },
      { c: 2, b: 1 },
    ],
    'a must not hold the same item twice',
  ],
  [{ uniqueItems: true }, [2n ** 60n, 2n ** 60n + 1n, 1, '1'], undefined],
  [{ uniqueItems: true }, Array.from({ length: 50_000 }, (_, at) => [at]), undefined],
  [{ pattern: '^(b+)+$' }, `${'b'.repeat(5000)}!`, 'a must match the pattern ^(b+)+$'],
  [{ pattern: '\\u0062' }, 'abc', undefined],
  [lookahead, 'b', undefined],
  [{ not: lookahead }, 'b', undefined],
  [{ oneOf: [lookahead, { const: 'b' }] }, 'b', undefined],
  [{ patternProperties: { '^(?=b)': false }, additionalProperties: false }, { c: 1 }, undefined],
  [{ patternProperties: { '^b': false } }, { b: 1 }, 'a.b must be left out'],
  [{ $ref: 'https://json-schema.org/draft/2020-12/schema' }, { type: 'string' }, undefined],
])('judges case %# by %j', (a, value, expected) => {
  expect(verdict({ properties: { a } }, { a: value })).toBe(expected && `the argument ${expected}`);
});

it.each<[object, unknown]>([
  [{ prefixItems: [{ type: 'string' }] }, [1]],
  [{ $schema: draft('draft/2019-09'), dependentRequired: { a: ['b'] } }, { a: 1 }],
  [{ $schema: draft('draft-07'), items: [{ type: 'string' }] }, [1]],
  [{ $schema: draft('draft-06'), exclusiveMinimum: 1 }, 1],
  [{ $schema: draft('draft-04'), minimum: 1, exclusiveMinimum: true }, 1],
  [{ $async: true, type: 'string' }, 1],
])('%j refuses %j', (schema, value) => {
  expect(verdict(schema, value)).toMatch(/^the argument/);
});

it.each<[unknown]>([
  [null],
  ['object'],
  [{ enum: Array.from({ length: 20_001 }, (_, at) => at) }],
  [JSON.parse(`${'{"not":'.repeat(70)}{}${'}'.repeat(70)}`)],
])('has a fault for case %#', (schema) => {
  expect(compileSchema(schema)).toHaveProperty('fault');
});

it('keeps the ids of schemas apart', () => {
  const $id = 'https://example.com/a';
  expect(verdict({ $id, type: 'string' }, 'a')).toBeUndefined();
  expect(verdict({ $id, type: 'number' }, 1)).toBeUndefined();
  expect(verdict({ $ref: $id }, true)).toBeUndefined();
});

it('never changes the value', () => {
  const value = { b: '1' };
  verdict({ properties: { a: { default: 1 }, b: { type: 'number' } } }, value);
  expect(value).toEqual({ b: '1' });
});

const many = (count: number, make: (index: number) => unknown): unknown[] =>
  Array.from({ length: count }, (_, index) => make(index));
const named = (members: unknown[]): object =>
  Object.fromEntries(members.map((member, index) => [`k${index}`, member]));

it.each<[string, (members: unknown[]) => object]>([
  ['properties', named],
  ['patternProperties', named],
  ['dependentSchemas', named],
  ['allOf', (members) => members],
  ['anyOf', (members) => members],
  ['oneOf', (members) => [{}, ...members.slice(1).map(() => ({ type: 'null' }))]],
  ['prefixItems', (members) => members],
])('checks 1,000 members of %s, and names the limit past that', (keyword, shape) => {
  const schema = (count: number): object => ({
    [keyword]: shape(many(count, () => ({ type: 'object' }))),
  });
  expect(verdict(schema(1000), {})).toBeUndefined();
  expect(compileSchema(schema(1001))).toEqual({ fault: expect.stringContaining('limit of 1000') });
});

it('counts the members around a list with it', () => {
  const allOf = many(600, () => ({ type: 'object' }));
  expect(compileSchema({ allOf: [...allOf, { allOf }] })).toHaveProperty('fault');
});

it('compiles thousands of constants in linear time', () => {
  const cost = (groups: number): number => {
    const group = (): object => ({ properties: named(many(100, (index) => ({ const: index }))) });
    const before = process.cpuUsage();
    expect(verdict({ properties: named(many(groups, group)) }, { k1: { k2: 3 } })).toMatch(/k1.k2/);
    return process.cpuUsage(before).user;
  };
  const few = cost(9);
  expect(cost(90)).toBeLessThan(20 * few);
});

it('reads no more of a value without bigints than the schema asks about', () => {
  const compiled = compileSchema({ type: 'object' });
  const unread = Object.defineProperty({}, 'a', { enumerable: true, get: () => expect(1).toBe(0) });
  expect('validate' in compiled && compiled.validate(unread, false)).toBeUndefined();
});
