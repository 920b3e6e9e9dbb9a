import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { compileWildcard } from '#libs/policy/constraints';
import { parseNamePattern } from './glob.js';

it('matches as the equivalent regular expression does', () => {
  const textOf = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(textOf('aab.**'), textOf('aaab.\n'), (pattern, text) => {
      const oracle = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`, 's');
      return compileWildcard(pattern)(text) === oracle.test(text);
    }),
    fuzz(10_000),
  );
});

it.each([
  ['*', 'a', 'b/c', true],
  ['files/*', 'files', 'x/y', true],
  ['files/*', 'files2', 'x', false],
  ['*/read', 'a', 'x/read', false],
  ['files/read', 'files', 'Read', false],
  ['read', 'a', 'read', undefined],
  ['a/', 'a', '', undefined],
])('%s on %s and %s is %s', (pattern, server, name, matches) => {
  expect(parseNamePattern(pattern)?.matches({ server, name })).toBe(matches);
});
