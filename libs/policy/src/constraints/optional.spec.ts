import { describe, expect, it } from '@jest/globals';
import { argumentsSchema } from './index.js';

const CONSTRAINTS = [
  { path: { within: ['/srv'] } },
  { command: { programs: ['ls'] } },
  { url: { hosts: ['example.com'] } },
  { email: { domains: ['example.com'] } },
  { sql: { statements: ['select'] } },
  { oneOf: ['a'] },
  { noneOf: ['a'] },
];
const NULLS: [string, object][] = [
  ['x', { x: null }],
  ['x[]', { x: null }],
  ['x[]', { x: [null] }],
  ['x[][]', { x: [null, [null]] }],
  ['x.y', { x: null }],
  ['x.y', { x: { y: null } }],
  ['x[].y', { x: [null, { y: null }] }],
  ['x.y[].z', { x: { y: null } }],
];

describe.each(NULLS)('null at %s in %j', (key, args) => {
  it('counts as absent if the constraint is optional', () => {
    for (const constraint of CONSTRAINTS) {
      const check = argumentsSchema.parse({ [key]: { ...constraint, optional: true } });
      expect(check(args)).toBeUndefined();
    }
  });

  it('fails if it is not', () => {
    for (const constraint of CONSTRAINTS) {
      expect(argumentsSchema.parse({ [key]: constraint })(args)).toMatch(/^x\S* must be /);
    }
  });
});

const optional = { oneOf: ['a'], optional: true };

it.each<[object, object, string]>([
  [{ 'x[]': optional }, { x: [null, 'b'] }, 'x[1] must be one of a'],
  [{ x: optional }, { x: null, X: 'b' }, 'x must be spelled in exactly that case'],
  [{ 'x.y': optional }, { x: null, 'x.y': 'b' }, 'x must be a nested object'],
  [{ 'x.y': optional, 'x.z': { oneOf: ['a'] } }, { x: null }, 'x must be an object'],
  [{ x: optional }, { x: false }, 'x must be one of a'],
  [{ x: optional }, { x: '' }, 'x must be one of a'],
  [{ x: optional }, { x: 'null' }, 'x must be one of a'],
  [{ 'x[]': optional }, { x: 0 }, 'x must be an array'],
])('still checks all but the null: %j on %j', (mapping, args, words) => {
  expect(argumentsSchema.parse(mapping)(args)).toContain(words);
});
