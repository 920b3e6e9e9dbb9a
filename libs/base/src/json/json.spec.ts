import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import {
  clip,
  countValues,
  decodeUtf8,
  exactValue,
  findCaseVariant,
  hasMoreParts,
  mapStrings,
  outlineOf,
  parseStrict,
  rawElements,
  RawObject,
} from './index.js';

fc.configureGlobal(fuzz(300));

const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a\né😀'), maxLength: 6 });
const value = fc.oneof(fc.jsonValue(), awkward, fc.dictionary(awkward, fc.array(awkward)));
const json = fc
  .tuple(value, fc.constantFrom('', ' ', '\t'))
  .map(([item, gap]) => JSON.stringify(item, null, gap));
const unusual = fc.oneof(
  json,
  fc.constantFrom('1.0', '-0', '1E400', '9007199254740993', '"\\u0061\\/"'),
);

function faultOf(text, depth = 128) {
  try {
    parseStrict(text, depth);
  } catch (error) {
    return error.fault ?? error;
  }
}

describe('parseStrict', () => {
  it('reads what JSON.parse reads', () => {
    fc.assert(
      fc.property(json, (text) => {
        expect(parseStrict(text, 128)).toEqual(JSON.parse(text));
      }),
    );
  });

  it('refuses with a JsonError what JSON.parse refuses', () => {
    fc.assert(
      fc.property(json, fc.nat(), awkward, (text, place, noise) => {
        const at = place % text.length;
        const damaged = text.slice(0, at) + noise + text.slice(at + 1);
        try {
          JSON.parse(damaged);
        } catch {
          expect(['malformed', 'duplicate_key']).toContain(faultOf(damaged));
        }
      }),
    );
  });

  it.each([
    ['{"a":1,"a":1}', 'duplicate_key'],
    ['{"a":1,"\\u0061":2}', 'duplicate_key'],
    ['{"/":1,"\\/":2}', 'duplicate_key'],
    ['{"😀":1,"\\ud83d\\uDE00":2}', 'duplicate_key'],
    ['{"a\\\\":1,"a\\u005c":2}', 'duplicate_key'],
    ['[{"a":{"b":[]},"c":{},"a":2}]', 'duplicate_key'],
    ['{"__proto__":1,"__proto__":2}', 'duplicate_key'],
    ['{"a":{"a":"a"},"b":["a","a",{"a":1},{"a":1}]}', undefined],
    ['{"a":"\\",\\"a\\":"}', undefined],
    ['', 'malformed'],
    ['{"\\x":1}', 'malformed'],
  ])('%s gives %s', (text, fault) => expect(faultOf(text)).toBe(fault));

  it('allows exactly the depth limit, and counts no bracket in a string', () => {
    const nested = (depth) => `${'['.repeat(depth)}"[[{"${']'.repeat(depth)}`;
    expect([128, 129, 100_000].map((depth) => faultOf(nested(depth)))).toEqual([
      undefined,
      'too_deep',
      'too_deep',
    ]);
  });

  it('does not quote malformed input', () => {
    expect(() => parseStrict('{"a": hunter2}', 8)).toThrow(
      /^the JSON is malformed( at position \d+)?$/,
    );
  });
});

describe('raw values', () => {
  it('keeps the bytes of the members that were not changed', () => {
    fc.assert(
      fc.property(fc.dictionary(awkward, unusual), (members) => {
        const entries = Object.entries(members);
        const text = ` { ${entries.map(([key, raw]) => `${JSON.stringify(key)} : ${raw}\n`).join(',')} } `;
        const copy = RawObject.of(RawObject.of(text).with({ id: '7' }).toString());
        expect(copy.keys().map((key) => [key, copy.get(key)])).toEqual([...entries, ['id', '7']]);
      }),
    );
  });

  it('replaces and removes members in a copy', () => {
    const original = RawObject.of('{"a":1.0,"b":{"c":2.0},"d":3}');
    expect(original.with({ a: original.object('b'), d: undefined }).toString()).toBe(
      '{"a":{"c":2.0},"b":{"c":2.0}}',
    );
    expect(original.get('d')).toBe('3');
  });

  it('keeps the bytes of elements', () => {
    fc.assert(
      fc.property(fc.array(unusual), (items) => {
        expect(rawElements(` [ ${items.join(' ,\n')} ] `)).toEqual(items);
      }),
    );
  });

  it.each([undefined, 'null', '"{[a"', '1'])('finds nothing inside %s', (text) => {
    expect([RawObject.of(text).keys(), rawElements(text)]).toEqual([[], []]);
  });

  it('rewrites only the strings that change', () => {
    fc.assert(fc.property(unusual, (text) => mapStrings(text, (same) => same) === text));
    expect(mapStrings('{"x": [1.0, "\\u0078", "\\u0079"]}', (text) => text.replace('x', '"'))).toBe(
      '{"\\"": [1.0, "\\"", "\\u0079"]}',
    );
  });
});

describe('exactValue', () => {
  it('loses no digit of an integer, and leaves digits in strings alone', () => {
    fc.assert(
      fc.property(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), (n) => {
        const exact = Number.isSafeInteger(Number(n)) ? Number(n) : n;
        expect(exactValue(`{"${n}":[${n},"\\"${n}"]}`)).toEqual({ [`${n}`]: [exact, `"${n}`] });
      }),
    );
  });

  it.each([
    '9007199254740991',
    '0.12345678901234567890',
    '12345678901234567890.5',
    '12345678901234567890e2',
    '1e-0000000000000000001',
  ])('reads %s as a double', (text) => expect(exactValue(text)).toBe(JSON.parse(text)));
});

describe('findCaseVariant', () => {
  it.each([
    ['Path', 'path'],
    ['param\u017f', 'params'],
    ['\u212aey', 'key'],
    ['\u0131d', 'id'],
    ['\u0130d', 'id'],
    ['STRA\u1e9eE', 'straße'],
  ])('takes %s for %s', (key, resembles) => {
    expect(findCaseVariant([resembles, 'other', key], new Set([resembles]))).toEqual({
      key,
      resembles,
    });
  });

  it('accepts unrelated keys, and two spellings that are both known', () => {
    expect(findCaseVariant(['id', 'ID', 'ids'], new Set(['id', 'ID']))).toBeUndefined();
  });
});

it('decodes UTF-8 without its BOM, and refuses other bytes', () => {
  expect(decodeUtf8(Buffer.from('\ufeffé'))).toBe('é');
  expect(() => decodeUtf8(Buffer.of(0xc0, 0xaf))).toThrow('not UTF-8');
});

it('clips only what is too long', () => {
  expect([clip('abc', 3), clip('abcd', 3)]).toEqual(['abc', 'abc…']);
});

it('counts objects, arrays and keys as the parsed value has them', () => {
  const partsOf = (value) =>
    typeof value !== 'object' || value === null
      ? 0
      : Object.values(value).reduce(
          (sum, item) => sum + partsOf(item),
          1 + (Array.isArray(value) ? 0 : Object.keys(value).length),
        );
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (value) => {
      const [text, parts] = [JSON.stringify(value), partsOf(value)];
      expect([hasMoreParts(text, parts - 1), hasMoreParts(text, parts)]).toEqual([true, false]);
    }),
  );
});

describe('an outlined object', () => {
  // Few keys, so that some repeat, as a server's may.
  const key = fc.constantFrom('"a"', '"\\u0061"', '"b"', '"__proto__"', '"constructor"', '"0"');
  const { object } = fc.letrec((tie) => ({
    object: fc
      .array(fc.tuple(key, fc.oneof({ maxDepth: 3 }, unusual, tie('object'))), { maxLength: 4 })
      .map((members) => ` {${members.map(([name, item]) => `${name} : ${item} `).join()}}`),
  }));
  const outlined = (text) => RawObject.outlined(text, outlineOf(text, { a: { b: {} } }));

  it('reads as JSON.parse does, and writes as one that was searched', () => {
    fc.assert(
      fc.property(object, object, (text, other) => {
        const changes = (raw) => [
          raw,
          raw.with({ a: other }),
          raw.with({ a: undefined }),
          raw.with({ a: raw.object('a').with({ b: RawObject.of(other) }) }),
        ];
        const describe = (raw) => [raw, raw.object('a'), raw.object('a').object('b')].join();
        expect(changes(outlined(text)).map(describe)).toEqual(
          changes(RawObject.of(text)).map(describe),
        );
        for (const raw of changes(outlined(text)))
          expect(JSON.stringify(raw.parseOnDemand())).toBe(JSON.stringify(JSON.parse(String(raw))));
      }),
    );
  });

  it('parses only the members that are read', () => {
    const { a } = outlined('{"a":{"c":1,"d":not JSON}}').parseOnDemand();
    expect(a.c).toBe(1);
    expect(() => a.d).toThrow(SyntaxError);
  });
});

it('countValues counts at any depth, and not within strings', () => {
  expect(['"a,[{"', '[1,2]', '{"a":[1,{"b":","}],"c":0}'].map(countValues)).toEqual([1, 3, 6]);
});
