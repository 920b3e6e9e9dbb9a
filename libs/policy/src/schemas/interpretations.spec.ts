import { compileSchema, unenforcedParts } from './index.js';

const STRING = { type: 'string' };
const format = (name) => ({ ...STRING, format: name });
const either = (b) => ({ oneOf: [{ required: ['b'], properties: { b } }, { required: ['c'] }] });

// prettier-ignore
it.each([
  ['\\w under not', { not: { pattern: '^\\w+=' } }, ['b', 'é='], ['PATH=b']],
  ['\\w under if', { if: { pattern: '^\\w+$' }, then: { maxLength: 2 } }, ['b c', 'été'], ['bcd']],
  ['\\w under oneOf', { oneOf: [{ pattern: '^\\w' }, { pattern: '!$' }] }, ['b', 'é', 'é!'], ['b!']],
  ['\\w under contains', { contains: { pattern: '^\\w$' }, maxContains: 1 }, [['b', 'é']], [['b', 'c']]],
  ['\\w in a key', { patternProperties: { '^\\w+$': STRING } }, [{ é: 1 }], [{ b: 1 }]],
  ['a format in one of two arguments', either(format('email')), [{ b: 'b' }, { c: 1 }], [{ b: 'b@example.com', c: 1 }, { b: 'b', c: 1 }]],
  ['a format of numbers', { oneOf: [{ format: 'int32', minimum: 1 }, { maximum: 5 }] }, [0, 6], [3]],
  ['formats that tell forms apart', { oneOf: ['date', 'date-time', 'uuid'].map(format) }, ['2026-01-31', '2026-01-31T10:00:00Z'], ['b']],
  ['a format that leaves two forms', { oneOf: [format('ipv4'), { pattern: '^1' }] }, ['1b', '2.0.0.1'], ['10.0.0.1']],
  ['a format under not', { not: format('uri') }, ['b'], ['ftp://example.com']],
  ['a format under if', { if: format('date'), then: { pattern: '^2' } }, ['b'], ['1999-01-31']],
  ['nullable under oneOf', either({ ...STRING, nullable: true }), [{ b: null }], [{ b: 'b', c: 1 }]],
  ['a default under oneOf', either({ default: 1 }), [{}, { c: 1 }], [{ b: 1, c: 1 }]],
  ['a default under not', { not: { required: ['b'], properties: { b: { default: 1 } } } }, [{}], [{ b: 2 }]],
  ['a dependent default under not', { not: { dependentRequired: { c: ['b'] }, properties: { b: { default: 1 } } } }, [{ c: 1 }], [{ b: 1, c: 1 }]],
  ['a discriminator under not', { not: { ...either(STRING), discriminator: { propertyName: 'b' } } }, [{}], [{ b: 'b' }]],
])('refuses what every reading refuses: %s', (_, schema, fitting, unfitting) => {
  const { validate } = compileSchema(schema);
  expect(unfitting.filter((value) => !validate(value))).toEqual([]);
  expect(fitting.filter((value) => validate(value))).toEqual([]);
  expect(unenforcedParts(schema)).toEqual([]);
});

it('names the argument that no reading takes', () => {
  const { validate } = compileSchema({
    properties: { a: { pattern: '^\\w+$' }, b: format('date'), c: { default: 1 }, d: STRING },
    required: ['c'],
  });
  expect(validate({ a: 'é', b: 'today', d: 1 })).toBe('the argument d must be a string');
});
