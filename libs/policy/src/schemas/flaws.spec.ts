import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { compileSchema, unenforcedParts } from './index.js';

function validatorOf(schema) {
  const compiled = compileSchema(schema);
  if ('fault' in compiled) throw new Error(compiled.fault);
  return (value) => compiled.validate(value);
}
const draft = (name) => `http://json-schema.org/${name}/schema#`;
const STRING = { type: 'string' };
const UNKNOWN = { type: 'text' };

/** Each case is the schema of `a`, values that fit, values that do not, and the parts that are not enforced. */
function judge(_, a, fitting, unfitting, unenforced = [], root = {}) {
  const schema = { properties: { a, count: { type: 'integer' } }, ...root };
  const before = JSON.stringify(schema);
  const validate = validatorOf(schema);
  expect(fitting.map((a) => validate({ a }))).toEqual(fitting.map(() => undefined));
  for (const a of unfitting) expect(validate({ a })).toMatch(/^the argument a/);
  expect(validate({ count: 'many' })).toBe('the argument count must be an integer');
  expect(unenforcedParts(schema).map((part) => part.split(':')[0])).toEqual(
    unenforced.map((pointer) => `/properties/a${pointer}`),
  );
  expect(JSON.stringify(schema)).toBe(before);
}
const cases = (rows) => rows.forEach((row) => it(row[0], () => judge(...row)));

// prettier-ignore
describe('the habits of other drafts and generators are understood', () => cases([
  ['required: false', { properties: { b: { ...STRING, required: false } } }, [{}], [{ b: 1 }]],
  ['required: true', { properties: { b: { ...STRING, required: true } } }, [{ b: '' }], [{}]],
  ['a list for no properties', { properties: [], additionalProperties: false }, [{}], [{ b: 1 }]],
  ['null for what is not set', { ...STRING, enum: null, required: null, items: null }, ['b'], [1]],
  ['an exclusive maximum as a flag', { maximum: 9, exclusiveMaximum: true }, [8], [9]],
  ['an inclusive minimum as a flag', { minimum: 2, exclusiveMinimum: false }, [2], [1]],
  ['a numeric bound in draft 4', { exclusiveMinimum: 2 }, [3], [2], [], { $schema: draft('draft-04') }],
  ['a tuple under items', { items: [STRING], additionalItems: false }, [['b']], [[1], ['b', 'c']]],
  ['the type any', { type: 'any', minimum: 1 }, [1, 'b'], [0]],
  ['an unknown $schema', STRING, ['b'], [1], [], { $schema: 'https://example.com/openapi' }],
  ['an unused dangling $ref', STRING, ['b'], [1], [], { $defs: { b: { $ref: '#/c' } } }],
  ['a $ref into components', { $ref: '#/components/List%3CT%3E' }, ['b'], [1], [], { components: { 'List<T>': STRING } }],
  ['an anchor', { $ref: '#word' }, ['b'], [1], [], { $defs: { b: { ...STRING, $anchor: 'word' } } }],
  ['a recursive dynamic anchor', { $dynamicAnchor: 'n', type: 'array', items: { $dynamicRef: '#n' } }, [[[]]], [[[1]]]],
  ['a definition that is repeated with its $id', { $ref: 'Word' }, ['b'], [1], [], { $defs: { b: { ...STRING, $id: 'Word' }, c: { $id: 'Word', ...STRING } } }],
  ['one $id for two schemas', { prefixItems: [{ ...STRING, $id: 'b' }, { type: 'null', $id: 'b' }] }, [['b', null]], [[null]]],
  ['keywords beside a $ref in draft 7', { $ref: '#/definitions/b', maxLength: 1 }, ['long'], [1], [], { $schema: draft('draft-07'), definitions: { b: STRING } }],
  ['a discriminator', { oneOf: [{ required: ['b'] }, { required: ['c'] }], discriminator: { propertyName: 'kind' } }, [{ b: 1, c: 1 }], [{}]],
  ['a required name that is not declared', { required: ['b'], additionalProperties: false }, [{ b: 1 }], [{}, { b: 1, c: 1 }]],
]));

// prettier-ignore
describe('a flawed keyword alone is not enforced', () => cases([
  ['an unknown type', { type: ['int', 'null'], maximum: 5 }, [5, 'b'], [6], ['/type']],
  ['a bound as text', { type: 'number', minimum: '3' }, [1], ['b'], ['/minimum']],
  ['a flag with no bound', { type: 'number', exclusiveMinimum: true }, [0], ['b'], ['/exclusiveMinimum']],
  ['a negative length', { ...STRING, maxLength: -1 }, ['b'], [1], ['/maxLength']],
  ['a multiple of 0', { type: 'number', multipleOf: 0 }, [1], ['b'], ['/multipleOf']],
  ['a broken pattern', { pattern: '([a-z', maxLength: 1 }, ['1'], ['12'], ['/pattern']],
  ['an empty enum', { ...STRING, enum: [] }, ['b'], [1], ['/enum']],
  ["the items' enum on their list", { type: 'array', enum: ['b', 'c'] }, [['b']], [1], ['/enum']],
  ['an empty anyOf', { ...STRING, anyOf: [] }, ['b'], [1], ['/anyOf']],
  ['a number among the required', { required: ['b', 1] }, [{ b: 1 }], [{}], ['/required']],
  ['a type in place of a schema', { properties: { b: 'string' }, additionalProperties: false }, [{ b: 1 }], [{ c: 1 }], ['/properties/b']],
  ['a dangling $ref', { $ref: '#/$defs/Gone', maxLength: 1 }, [1], ['bc'], ['/$ref']],
  ['a remote $ref', { $ref: 'https://example.com/b.json', maxLength: 1 }, [1], ['bc'], ['/$ref']],
  ['a $ref to itself', { ...STRING, $ref: '#/properties/a' }, ['b'], [1], ['/$ref']],
  ['a $ref to two schemas', { $ref: 'b' }, [1], [], ['/$ref'], { $defs: { b: { ...STRING, $id: 'b' }, c: { $id: 'b' } } }],
]));

// prettier-ignore
describe('what depends on a flaw refuses nothing for it', () => cases([
  ['not', { not: UNKNOWN, maximum: 1 }, [1], [2], ['/not/type', '/not']],
  ['not, through a $ref', { not: { $ref: '#/properties/a/$defs/b' }, $defs: { b: UNKNOWN } }, [1], [], ['/$defs/b/type', '/not']],
  ['oneOf', { oneOf: [{ ...UNKNOWN, maximum: 5 }, { const: 1 }], anyOf: [{ minimum: 1 }] }, [1], [0, 6], ['/oneOf/0/type', '/oneOf']],
  ['oneOf by formats', { oneOf: [{ ...STRING, format: 'date' }, { ...STRING, format: 'uri' }] }, ['2026-01-31'], [1]],
  ['if', { if: UNKNOWN, then: { const: 'b' }, else: { const: 1 } }, ['b', 1], [2], ['/if/type', '/if']],
  ['maxContains', { contains: UNKNOWN, maxContains: 1 }, [['b', 1]], [[]], ['/contains/type', '/maxContains']],
  ['additionalProperties', { properties: [{ name: 'b' }], additionalProperties: false }, [{ b: 1 }], [], ['/properties', '/additionalProperties']],
  ['unevaluatedProperties', { allOf: [{ $ref: 'base.json' }], unevaluatedProperties: false }, [{ b: 1 }], [], ['/allOf/0/$ref', '/unevaluatedProperties']],
  ['unevaluatedProperties, beside a flaw within a property', { properties: { b: UNKNOWN }, unevaluatedProperties: false }, [{ b: 1 }], [{ c: 1 }], ['/properties/b/type']],
  ['items', { prefixItems: STRING, items: false }, [['b']], [], ['/prefixItems', '/items']],
]));

const $defs = {
  Size: { enum: ['s', 'm'], default: 'm' },
  Base: { properties: { b: { default: 0 } } },
};
const SIZE = { $ref: '#/$defs/Size' };

// prettier-ignore
describe('a required property with a default may be left out', () => cases([
  ['in a list', { items: { properties: { b: { type: 'boolean', default: false } }, required: ['b', 'c'] } }, [[{ c: 1 }]], [[{}], [{ b: 1, c: 1 }]]],
  ['through a $ref', { properties: { b: SIZE, c: { allOf: [SIZE] } }, required: ['b', 'c'] }, [{}], [{ b: 'xl' }], [], { $defs }],
  ['beside a $ref in draft 7', { properties: { b: { $ref: '#/properties/count', default: 1 } }, required: ['b'] }, [{}], [], [], { $schema: draft('draft-07') }],
  ['declared in a base', { allOf: [{ $ref: '#/$defs/Base' }, { required: ['b', 'c'] }] }, [{ c: 1 }], [{}], [], { $defs }],
  ['required by another', { properties: { b: { default: 1 } }, dependentRequired: { c: ['b', 'd'] } }, [{ c: 1, d: 1 }], [{ c: 1 }]],
  ['but not one of the same name further in', { properties: { b: { default: 1 }, c: { required: ['b'] } } }, [{}], [{ c: {} }]],
  ['nor one with a property named default', { properties: { b: { properties: { default: {} } } }, required: ['b'] }, [{ b: {} }], [{}]],
  ['and a oneOf still takes what fitted one form', { oneOf: [{ required: ['c'] }, { properties: { b: { default: 1 } }, required: ['b'] }] }, [{ c: 1 }, {}], [{ b: 1, c: 1 }]],
  ['as may one that only the server writes', { properties: { id: { readOnly: true } }, required: ['id', 'b'] }, [{ b: 1 }], [{}]],
]));

// prettier-ignore
describe('a value that the schema offers is accepted', () => cases([
  ['null beside enum', { ...STRING, enum: ['b'], nullable: true }, [null, 'b'], ['c']],
  ['null beside const', { const: 'b', 'x-nullable': true }, [null, 'b'], ['c']],
  ['null beside $ref', { ...SIZE, nullable: true }, [null, 's'], ['c'], [], { $defs, $schema: draft('draft-07') }],
  ['null beside anyOf', { anyOf: [STRING, { type: 'integer' }], nullable: true }, [null, 1], [true]],
  ['null as a type beside enum', { type: ['string', 'null'], enum: ['b'] }, [null], ['c']],
  ['but not null unasked', { ...STRING, nullable: false }, ['b'], [null]],
  ['a default outside its enum', { ...STRING, enum: ['open'], default: 'any' }, ['any'], ['c']],
]));

it('says what a nullable value must be', () => {
  const a = { ...STRING, enum: ['b'], nullable: true };
  const validate = validatorOf({ properties: { a, b: { anyOf: [a, { type: 'array' }] } } });
  expect([validate({ a: 'c' }), validate({ b: 'c' })]).toEqual([
    'the argument a must be one of "b"',
    'the argument b must be one of "b"',
  ]);
});

describe('for any schema', () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const scalar = fc.constantFrom(null, true, 0, 1, 2.5, '', 'a', 'bc');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(name, tie('value'), { noNullPrototype: true }),
    ),
  }));
  const values = fc.array(value, { minLength: 12, maxLength: 12 });
  const count = fc.nat(2);
  const ASSERTIONS = {
    type: fc.constantFrom('string', 'number', 'array', 'object'),
    const: scalar,
    minimum: count,
    maxLength: count,
    minItems: count,
    pattern: fc.constantFrom('^a', 'c$'),
    required: fc.uniqueArray(name),
  };
  const someOf = (keywords) =>
    fc
      .subarray(Object.keys(keywords), { minLength: 1, maxLength: 3 })
      .chain((chosen) => fc.record(Object.fromEntries(chosen.map((key) => [key, keywords[key]]))));
  const schemaOf = (depth, more = {}) => {
    if (depth === 0) return someOf({ ...ASSERTIONS, ...more });
    const inner = schemaOf(depth - 1, more);
    const list = fc.array(inner, { minLength: 1, maxLength: 2 });
    return someOf({
      ...more,
      type: ASSERTIONS.type,
      properties: fc.dictionary(name, inner),
      additionalProperties: inner,
      items: inner,
      prefixItems: list,
      allOf: list,
      anyOf: list,
      oneOf: list,
      not: inner,
    }).chain((schema) =>
      fc.oneof(
        fc.constant(schema),
        fc.record({ if: inner, then: inner, else: inner }).map((rest) => ({ ...schema, ...rest })),
      ),
    );
  };
  const whole = fc
    .tuple(schemaOf(2, { $ref: fc.constant('#/$defs/shared') }), schemaOf(1))
    .map(([free, shared]) =>
      JSON.parse(
        JSON.stringify({
          properties: { free, fixed: { maximum: 1 } },
          required: ['fixed'],
          additionalProperties: false,
          $defs: { shared },
        }),
      ),
    );

  /** Each `[holder, key]` that holds a schema or a keyword's value. */
  const placesIn = (holder, key) => [
    [holder, key],
    ...(typeof holder[key] === 'object' && !/^(const|required)$/.test(key)
      ? Object.keys(holder[key]).flatMap((inner) => placesIn(holder[key], inner))
      : []),
  ];
  const pick = (schema, at) => {
    const places = [...placesIn(schema.properties, 'free'), ...placesIn(schema.$defs, 'shared')];
    return places[at % places.length];
  };
  const expectRestEnforced = (validate) => {
    expect(validate({ fixed: 1 })).toBeUndefined();
    expect(validate({ fixed: 2 })).toBe('the argument fixed must be at most 1');
    expect(validate({})).toBe('the argument fixed is missing');
    expect(validate({ fixed: 1, other: 1 })).toBe('the argument other is not in the schema');
  };

  it('a sound one is judged as ajv judges it', () => {
    const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false });
    fc.assert(
      fc.property(whole, values, (schema, frees) => {
        const [validate, fits] = [validatorOf(schema), ajv.compile(schema)];
        expect(unenforcedParts(schema)).toEqual([]);
        for (const free of frees)
          expect(!validate({ free, fixed: 1 })).toBe(fits({ free, fixed: 1 }));
      }),
      fuzz(),
    );
  });

  it('a flaw anywhere is reported, refuses nothing new, and leaves the rest enforced', () => {
    const flaw = fc.constantFrom('([', -0.5, { $ref: '#/nowhere' }, UNKNOWN);
    fc.assert(
      fc.property(whole, fc.nat(), flaw, values, (schema, at, junk, frees) => {
        const sound = validatorOf(schema);
        const flawed = JSON.parse(JSON.stringify(schema));
        const [holder, key] = pick(flawed, at);
        // There it would be no flaw.
        fc.pre(key !== 'const' && !(key === 'minimum' && junk === -0.5));
        fc.pre(key !== 'properties' || typeof junk !== 'object');
        holder[key] = structuredClone(junk);
        const validate = validatorOf(flawed);
        expectRestEnforced(validate);
        for (const free of frees)
          if (!sound({ free, fixed: 1 })) expect(validate({ free, fixed: 1 })).toBeUndefined();
        if (placesIn(flawed.properties, 'free').some(([other]) => other === holder))
          expect(unenforcedParts(flawed)).not.toEqual([]);
      }),
      fuzz(200),
    );
  });

  it('any JSON under any keyword compiles, and leaves the rest enforced', () => {
    const keyword = fc.constantFrom(
      ...Object.keys(ASSERTIONS),
      ...`$id id $anchor $dynamicAnchor $ref $dynamicRef $recursiveRef $async $schema $defs enum
        nullable default format properties patternProperties propertyNames items additionalItems
        prefixItems contains minContains maxContains dependencies dependentRequired dependentSchemas
        unevaluatedItems unevaluatedProperties allOf oneOf not if then discriminator multipleOf
        exclusiveMinimum uniqueItems __proto__`.split(/\s+/),
    );
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), value, fc.constant('#/properties/free'));
    const changes = fc.array(fc.tuple(fc.nat(), keyword, junk), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(whole, changes, values, (sound, injected, frees) => {
        const schema = JSON.parse(JSON.stringify(sound));
        const holders = injected
          .map(([at]) => pick(schema, at))
          .map(([holder, key]) => holder[key]);
        injected.forEach(([, key, value], index) => {
          if (holders[index]?.constructor === Object)
            Object.defineProperty(holders[index], key, {
              value,
              enumerable: true,
              configurable: true,
            });
        });
        const validate = validatorOf(JSON.parse(JSON.stringify(schema)));
        expectRestEnforced(validate);
        for (const free of frees)
          expect(validate({ free, fixed: 1 }) ?? '').not.toMatch(/without end/);
      }),
      fuzz(200),
    );
  });
});
