import { describe, expect, it } from '@jest/globals';
import { argumentsSchema } from './index.js';

const a = { oneOf: ['a'] };

describe('finding arguments', () => {
  it.each<[object, unknown, string | undefined]>([
    [{ x: a }, { x: 'a' }, undefined],
    [{ x: a }, undefined, 'x is missing'],
    [{ x: a }, [], 'the arguments must be an object'],
    [{ toString: a }, {}, 'toString is missing'],
    [{ x: { ...a, optional: true } }, {}, undefined],
    [
      { x: { ...a, optional: true } },
      { X: 'b' },
      'x must be spelled in exactly that case, and only once',
    ],
    [{ x: a }, { x: ['a'] }, 'x must be one of a'],
    [{ 'x[]': a }, { x: 'a' }, 'x must be an array'],
    [{ 'x[]': a }, { x: [] }, undefined],
    [{ 'x[][]': a }, { x: [['a', 'b']] }, 'x[0][1] must be one of a'],
    [{ 'x[].y': a }, { x: [{ y: 'a' }, {}] }, 'x[1].y is missing'],
    [{ 'x.y': a }, { x: 'a' }, 'x must be an object'],
    [
      { 'x.y': { ...a, optional: true } },
      { 'x.y': 'b' },
      'x must be a nested object, not part of a key with dots',
    ],
    [
      { 'x.y.z': { ...a, optional: true } },
      { 'x.y': { z: 'b' } },
      'x must be a nested object, not part of a key with dots',
    ],
    [{ x: { oneOf: ['/**'], path: { within: ['/w'] } } }, { x: '/v' }, 'x is outside /w'],
  ])('%j on %j', (mapping, args, expected) => {
    expect(argumentsSchema.parse(mapping)(args)).toBe(expected);
  });
});

describe('senseless constraints', () => {
  it.each<[unknown, string]>([
    [{}, ''],
    [{ x: {} }, 'x'],
    [{ x: { optional: true } }, 'x'],
    [{ x: { ...a, regex: 'a' } }, 'x'],
    [{ 'x[0]': a }, 'x[0]'],
    [JSON.parse('{"__proto__":{"oneOf":["a"]}}'), '__proto__'],
    [{ x: { oneOf: [] } }, 'x/oneOf'],
    [{ x: { oneOf: [null] } }, 'x/oneOf/0'],
    [{ x: { noneOf: ['a', '*.{js,ts}'] } }, 'x/noneOf/1'],
    [{ x: { path: { within: ['srv'] } } }, 'x/path/within/0'],
    [{ x: { path: { within: ['/w'], except: ['a**'] } } }, 'x/path/except/0'],
    [{ x: { path: { within: ['/w'] }, ignoreCase: true } }, 'x/ignoreCase'],
    [{ x: { command: { programs: ['git status'] } } }, 'x/command/programs/0'],
    [{ x: { url: { hosts: ['https://example.com'] } } }, 'x/url/hosts/0'],
    [{ x: { url: { hosts: ['*example.com'] } } }, 'x/url/hosts/0'],
    [{ x: { email: { domains: ['@example.com'] } } }, 'x/email/domains/0'],
    [{ x: { sql: { statements: ['selec'] } } }, 'x/sql/statements/0'],
  ])('%j is rejected at %s', (mapping, path) => {
    const issues = argumentsSchema.safeParse(mapping).error?.issues;
    expect(issues?.map((issue) => issue.path.join('/'))).toEqual([path]);
  });
});
