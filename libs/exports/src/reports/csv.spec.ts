import fc from 'fast-check';
import { csvCell } from './csv.js';

it.each([
  [null, ''],
  [undefined, ''],
  [7, '7'],
  [{ a: 1 }, '{"a":1}'],
  ['a-b=c', 'a-b=c'],
  ['=1+1', "'=1+1"],
  [' \u200b@a', "' \u200b@a"],
  ['＝1', "'＝1"],
  ['a;=1', "a;'=1"],
  ['a\0', 'a\\u0000'],
])('writes %j as %j', (value, cell) => expect(csvCell(value)).toBe(cell));

it('starts no formula, even where a spreadsheet splits the cell', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@;\t\r\n "a\0') });
  fc.assert(
    fc.property(text, (value) =>
      csvCell(value)
        .split(/[;\t\r\n]/)
        .every((part) => !/^ *[=+\-@]/.test(part)),
    ),
    { seed: 1, numRuns: 2000 },
  );
});
