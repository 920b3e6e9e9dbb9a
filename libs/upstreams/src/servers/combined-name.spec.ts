import fc from 'fast-check';
import { combinedName } from './combined-name.js';

it('leaves a name that fits as it is', () => {
  expect(combinedName('files', 'read_file')).toBe('files__read_file');
  expect(combinedName('a', 'x'.repeat(61))).toBe(`a__${'x'.repeat(61)}`);
});

it('gives each tool a name of its own that model APIs accept', () => {
  const name = fc
    .tuple(
      fc.constantFrom('', 'x'.repeat(60)),
      fc.string({ unit: fc.constantFrom(...'a_./ é😀\n'), maxLength: 3 }),
    )
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.uniqueArray(name, { size: 'medium' }), (names) => {
      // A server may also name one tool as another was shortened.
      const all = new Set(
        names.flatMap((one) => [one, combinedName('files', one).slice('files__'.length)]),
      );
      const combined = [...all].map((one) => combinedName('files', one));
      expect(combined.filter((one) => !/^files__[\w-]{0,57}$/.test(one))).toEqual([]);
      expect(new Set(combined).size).toBe(all.size);
    }),
    { seed: 1 },
  );
});
