import fc from 'fast-check';
import { Sheet } from './sheet.js';
import { printable, wrap } from './text.js';
import { BODY } from './theme.js';

fc.configureGlobal({ seed: 1 });

test.each([
  ['Zoë Łukasz Nguyễn Жанна Ωμέγα हिन्दी', 'Zoë Łukasz Nguyễn Жанна Ωμέγα हिन्दी'],
  ['中😀', '<U+4E2D><U+1F600>'],
  ['a\u202eb\u200b\n\0\ud800', 'a<U+202E>b<U+200B><U+000A><U+0000><U+D800>'],
  ['<U+4E2D>', '<U+003C>U+4E2D>'],
  [`a${'\u0301'.repeat(4)}`, `a${'\u0301'.repeat(3)}<U+0301>`],
])('%j is printed as %j', (text, printed) => {
  expect(printable(text)).toBe(printed);
});

test('wrapping loses nothing, keeps to the width and splits no escape', () => {
  const unit = fc.constantFrom('a', 'word', ' ', '/', '-', '<U+4E2D>');
  fc.assert(
    fc.property(fc.string({ unit, size: 'medium' }), (text) => {
      const lines = wrap(text, 12, (piece) => piece.length);
      expect(lines.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
      for (const line of lines) {
        expect(line.length).toBeLessThanOrEqual(12);
        expect(line.replaceAll('<U+4E2D>', '')).not.toMatch(/[<>]/);
      }
    }),
  );
});

test('no mix of scripts and marks keeps a page from being written', async () => {
  const range = (min, max) => fc.integer({ min, max }).map((code) => String.fromCodePoint(code));
  const unit = fc.oneof(
    range(0, 0x52f),
    range(0x300, 0x36f),
    range(0x900, 0x97f),
    range(0, 0xffff),
  );
  const sheet = new Sheet('title', new Date());
  for (const text of fc.sample(fc.string({ unit }), 300)) sheet.paragraph(text, BODY);
  expect((await sheet.finish('footer')).toString('latin1')).toMatch(/%%EOF\s*$/);
});
