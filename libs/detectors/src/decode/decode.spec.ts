import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { BASE64, decodeEmbedded, HEX } from './embedded.js';
import { decodeEscapes } from './escapes.js';
import { decodePercent } from './percent.js';
import { decodeLayers } from './layers.js';
import { foldUnicode } from './unicode.js';

const madeOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), size: 'medium' });
const holds = (...parts) => fc.assert(fc.property(...parts), fuzz(200));

it('undoes percent-encoding of any depth', () =>
  holds(madeOf(...'ag2 ./\né名😀'), fc.nat(4), (text, depth) => {
    let encoded = text;
    for (let round = 0; round < depth; round++) encoded = encodeURIComponent(encoded);
    return decodePercent(encoded) === text;
  }));

it('leaves no percent-escape, and makes none of the characters that part strings', () =>
  holds(
    madeOf(...'%%25031cea', '%25', '%c0', '%c1', '%81', '%a5'),
    // eslint-disable-next-line no-control-regex
    (text) => !/%[\da-f]{2}|[\x01\x02]/i.test(decodePercent(text)),
  ));

it('undoes escapes as a plain replacement does', () =>
  holds(madeOf(...'\\%&#;xXu027eF46', '\\x', '\\u00', '%u00', '&#', '&#x', '2e', '46;'), (text) => {
    const expected = text.replace(
      /(?:\\x|[\\%]u00)([\da-f]{2})|&#x0{0,4}([\da-f]{2});|&#(0{0,4}\d{2,3});/gi,
      (escape, hex, entity, decimal) => {
        const code = decimal ? Number(decimal) : parseInt(hex ?? entity, 16);
        return code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : escape;
      },
    );
    return decodeEscapes(text) === expected;
  }));

it.each([
  ['base64', BASE64],
  ['base64url', BASE64],
  ['hex', HEX],
])('finds a text in %s among other words', (encoding, alphabet) =>
  holds(madeOf(...'ab~? \né名😀'), madeOf(...'ab1 .é'), (rest, around) => {
    const text = `a message ${rest}`;
    const outer = `${around} ${Buffer.from(text).toString(encoding)} ${around}`;
    return decodeEmbedded(outer, alphabet).text.includes(text);
  }),
);

it('folds a text as it folds each of its characters', () =>
  holds(
    fc.array(fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), madeOf(...'aаﬃ㎉\u200b'))),
    (parts) => {
      const text = parts.join('');
      return foldUnicode(text).text === [...text].map((char) => foldUnicode(char).text).join('');
    },
  ));

it('reveals embedded layers of bounded length, however they nest', () => {
  const wrap = fc.constantFrom('base64', 'hex', 'utf8');
  holds(madeOf(...'a %ﬃ', '%41', '\\x41'), fc.array(wrap, { maxLength: 4 }), (inner, wraps) => {
    const text = wraps.reduce((so, as) => `${Buffer.from(so).toString(as)} ${inner}`, inner);
    const embedded = decodeLayers(text).filter(({ isEmbedded }) => isEmbedded);
    const length = embedded.reduce((sum, { stages }) => sum + stages[0].text.length, 0);
    return length <= 2 * text.length + 1024;
  });
});
