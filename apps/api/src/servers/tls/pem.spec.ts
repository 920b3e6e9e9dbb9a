import fc from 'fast-check';
import { fuzz } from '../../../../../test/support/fuzz.js';
import { readPem } from './pem.js';

const block = fc.record({
  label: fc.constantFrom('CERTIFICATE', 'PRIVATE KEY', 'EC PARAMETERS'),
  der: fc.uint8Array({ minLength: 1, maxLength: 200 }).map((bytes) => Buffer.from(bytes)),
});
const linesOf = ({ label, der }) => [
  `-----BEGIN ${label}-----`,
  ...der.toString('base64').match(/.{1,64}/g),
  `-----END ${label}-----`,
];

it('reads the same blocks whatever the line ends and the text around them', () => {
  const lineEnd = fc.constantFrom('\n', '\r\n', '\r', '\\n', ' ', ' \n\t', '');
  const prose = fc.constantFrom('', '\uFEFF', 'Bag Attributes\n  friendlyName: #1\n', '# Root\n');
  fc.assert(
    fc.property(fc.array(block), lineEnd, prose, (blocks, end, between) => {
      const text = blocks.map((one) => between + linesOf(one).join(end)).join('\n');
      expect(readPem(text)).toEqual(blocks.map((one) => ({ ...one, isEncrypted: false })));
    }),
    fuzz(),
  );
});

it('takes no block that was commented out, and no part of one for the whole', () => {
  fc.assert(
    fc.property(block, fc.nat(), (one, place) => {
      const lines = linesOf(one);
      expect(readPem(lines.map((line) => `# ${line}`).join('\n'))).toEqual([]);
      const cut = 1 + (place % (lines.length - 1));
      for (const part of [lines.slice(0, cut), lines.slice(cut)])
        expect(readPem(part.join('\n'))).toMatchObject([{ label: one.label, der: undefined }]);
    }),
    fuzz(),
  );
});
