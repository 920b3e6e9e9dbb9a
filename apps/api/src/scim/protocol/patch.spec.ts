import fc from 'fast-check';
import { fuzz } from '../../../../../test/support/fuzz.js';
import { ScimError } from './error.js';
import { parseFilter } from './filter.js';
import { memberChangesOf } from './members.js';
import { readOperations } from './operations.js';
import { patch } from './patch.js';
import { GROUP, USER } from './schemas.js';

const EXTENSION = 'urn:ietf:params:scim:schemas:extension:enterprise:2.0:User';
const WORK = { type: 'work', value: 'a@example.com', primary: true };
const HOME = { type: 'home', value: 'a@example.org' };
const BEFORE = { userName: 'a', name: { givenName: 'A', familyName: 'B' }, emails: [WORK, HOME] };

const patched = (...Operations) => patch(USER, BEFORE, readOperations(USER, { Operations }));

test.each([
  ['replace', 'NAME', { GivenName: 'C' }, { name: { givenName: 'C', familyName: 'B' } }],
  ['replace', 'name', { givenName: null }, { name: { familyName: 'B' } }],
  ['remove', 'name', undefined, { name: undefined }],
  ['add', 'emails', [HOME], {}],
  ['replace', 'emails', [HOME], { emails: [HOME] }],
  ['remove', 'emails', [{ value: HOME.value }], { emails: [WORK] }],
  ['remove', 'emails[type eq "Work"].Value', undefined, { emails: [HOME] }],
  ['remove', 'emails[type eq "other"]', undefined, {}],
  [
    'replace',
    'emails[value ew ".org"].primary',
    'True',
    {
      emails: [
        { ...WORK, primary: false },
        { ...HOME, primary: true },
      ],
    },
  ],
  ['add', 'roles[primary eq "True"].value', 'r', { roles: [{ primary: true, value: 'r' }] }],
  ['add', 'manager', [{ $ref: null, value: 'm' }], { [EXTENSION]: { manager: { value: 'm' } } }],
  ['add', undefined, { [EXTENSION]: { division: 'd' } }, { [EXTENSION]: { division: 'd' } }],
  ['add', 'urn:example:custom:2.0:User:badge', '7', {}],
  ['add', undefined, JSON.parse('{"__proto__":{"active":false},"id":"x"}'), {}],
])('%s %s', (op, path, value, changes) => {
  expect(patched({ op, path, value })).toEqual({ ...BEFORE, ...changes });
});

test('any operation gives a user or a SCIM error', () => {
  const parts = ['emails', 'name', 'manager', 'active', EXTENSION, 'value', 'type', 'primary'];
  const marks = ['.', ':', '[', ']', '(', ')', '"', ' eq ', ' pr', ' and ', 'not ', '"work"', '\\'];
  const path = fc.array(fc.constantFrom(...parts, ...marks), { maxLength: 7 });
  const operation = fc.record({
    op: fc.constantFrom('add', 'Replace', 'remove'),
    path: fc.oneof(
      fc.constantFrom(
        ...parts,
        'emails.value',
        'emails[type eq "work"]',
        'manager.value',
        undefined,
      ),
      path.map((all) => all.join('')),
    ),
    value: fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom(...parts), fc.jsonValue())),
  });
  const check = (operations) => {
    let outcome;
    try {
      outcome = patched(...operations).userName;
    } catch (error) {
      outcome = error instanceof ScimError ? 'a' : error;
    }
    expect(outcome).toBe('a');
  };
  fc.assert(fc.property(fc.array(operation, { maxLength: 3 }), check), fuzz(500));
});

test('a quoted value is read back whole, whatever it holds', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a "\\()[]\né', ' or ', ' eq ') });
  const check = (value) =>
    expect(parseFilter(`title eq ${JSON.stringify(value)}`)).toEqual({
      op: 'eq',
      path: 'title',
      value,
    });
  fc.assert(fc.property(text, check), fuzz());
});

test('changes of members come to the same as doing them one by one', () => {
  const ids = fc.subarray(['a', 'b', 'c']);
  const step = fc.tuple(fc.constantFrom('add', 'remove', 'replace', 'clear'), ids);
  const check = (before, steps) => {
    let expected = before;
    for (const [op, given] of steps) {
      const rest = expected.filter((id) => !given.includes(id));
      expected = { add: [...rest, ...given], remove: rest, replace: given, clear: [] }[op];
    }
    const Operations = steps.map(([op, given]) =>
      op === 'clear'
        ? { op: 'remove', path: 'members' }
        : { op, path: 'members', value: given.map((value) => ({ value })) },
    );
    const { replacesAll, added, removed } = memberChangesOf(readOperations(GROUP, { Operations }));
    const kept = replacesAll ? [] : before.filter((id) => !removed.has(id));
    expect(new Set([...kept, ...added])).toEqual(new Set(expected));
  };
  fc.assert(fc.property(ids, fc.array(step, { minLength: 1 }), check), fuzz());
});
