import { findMiscasedArgument } from './ambiguous-keys.js';

const file = { properties: { path: {} } };

it.each([
  ['the declared spelling', file, { path: 1, other: null }, undefined],
  ['no arguments', file, undefined, undefined],
  ['two declared spellings', { properties: { n: {}, N: {} } }, { n: 1, N: 2 }, undefined],
  ['free-form data', { properties: { path: {}, data: {} } }, { data: { Path: 1 } }, undefined],
  ['a reference to nothing', { $ref: '#/a/b' }, { Path: 1 }, undefined],
  ['a variant alone', file, { Path: 1 }, 'Path'],
  ['a variant beside the real one', file, { path: 1, PATH: 2 }, 'PATH'],
  ['a member', { properties: { file } }, { file: { Path: 1 } }, 'Path'],
  [
    'an element',
    { properties: { all: { items: file } } },
    { all: [null, { path: 1 }, { Path: 1 }] },
    'Path',
  ],
  ['a tuple', { properties: { all: { prefixItems: [file] } } }, { all: [{ Path: 1 }] }, 'Path'],
  ['a map', { additionalProperties: file }, { any: { Path: 1 } }, 'Path'],
  ['a branch', { anyOf: [true, { allOf: [file] }] }, { Path: 1 }, 'Path'],
  ['a reference', { $ref: '#/$defs/a~1b', $defs: { 'a/b': file } }, { Path: 1 }, 'Path'],
  [
    'a recursive schema',
    { $ref: '#', properties: { path: {}, next: { $ref: '#' } } },
    { next: { next: { Path: 1 } } },
    'Path',
  ],
])('judges %s', (_name, schema, args, key) => {
  expect(findMiscasedArgument(args, schema)).toEqual(key && { key, resembles: 'path' });
});

const inner = { properties: { path: {} } };
test.each([
  [{ Path: 1 }, { required: ['path'] }],
  [{ Path: 1 }, { dependentSchemas: { other: inner } }],
  [{ Path: 1 }, { $ref: '#/$defs/a%20b', $defs: { 'a b': inner } }],
  [{ any: { Path: 1 } }, { patternProperties: { '.*': inner } }],
])('%j is found under %j', (args, schema) => {
  expect(findMiscasedArgument(args, schema)).toEqual({ key: 'Path', resembles: 'path' });
});
