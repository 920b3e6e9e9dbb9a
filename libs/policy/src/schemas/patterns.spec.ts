import { compileSchema, unenforcedParts } from './index.js';

it('skips the patterns that would compile to something huge', () => {
  const allOf = Array.from({ length: 30 }, (_, index) => ({
    pattern: index + '[a-z]{1000}'.repeat(100),
  }));
  const schema = { allOf, pattern: '^b' };
  expect(unenforcedParts(schema)).toEqual(
    allOf.map(() => expect.stringContaining('limit of 50000')),
  );
  expect(['b', 'c'].map((value) => typeof compileSchema(schema).validate(value))).toEqual([
    'undefined',
    'string',
  ]);
});

it.each(['^[\\w\\s]+$', '^a\\sb$'])('reads the spaces in %s as JavaScript does', (pattern) => {
  const { validate } = compileSchema({ pattern });
  expect([validate('a\u00a0b'), typeof validate('a-b')]).toEqual([undefined, 'string']);
});

it.each([
  ['^\\w+$', 'José', 'a b'],
  ['^[\\w-.]+$', '東京-1.a', 'a/b'],
  ['^[^\\w]+$', 'é', 'e'],
])('%s takes what Python or JavaScript would', (pattern, fitting, other) => {
  const { validate } = compileSchema({ pattern });
  expect([validate(fitting), typeof validate(other)]).toEqual([undefined, 'string']);
});
