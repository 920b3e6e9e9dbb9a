import { isErased } from '#libs/contracts/event-types';
import { eventView } from './read.js';

const RECORD = {
  id: 'e',
  time: '2026-03-04T09:30:00.123Z',
  type: 'tool.call',
  actor: 'a',
  outcome: 'deny',
};
const bytes = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
const read = (detail, record = RECORD) =>
  eventView({
    seq: 7,
    hash: Buffer.of(171),
    record: bytes(record),
    detail: detail === null ? null : bytes(detail),
  });
const ENVELOPE = { ...RECORD, seq: 7, decision: 'deny', hash: 'ab' };

it('gives the fields in their stored order, with those that no schema names', () => {
  const detail = { tool: 'a/b', later: [1], caller: { roles: [], name: 'n', id: 'a', later: 2 } };
  expect(JSON.stringify(read(detail))).toBe(
    JSON.stringify({
      seq: 7,
      time: RECORD.time,
      type: 'tool.call',
      id: 'e',
      actor: 'a',
      outcome: 'deny',
      decision: 'deny',
      ...detail,
      hash: 'ab',
    }),
  );
});

it("does not take a server's infinite error code for damage", () => {
  const view = read({ errorCode: Infinity }, { ...RECORD, type: 'tool.result' });
  expect([view.errorCode, view.damaged]).toEqual([null, undefined]);
});

it.each([
  ['rule', { toString: 1 }],
  ['caller', { id: 'a', name: 'n', roles: 'admin' }],
  ['findings', [null]],
  ['count', 1.5],
  ['decision', 'maybe'],
  // Another type's field, which a reader of all types would take on trust.
  ['webhook', 'x'],
])('sets a %s of %j aside, and keeps the rest', (name, value) => {
  expect(read({ tool: 'a/b', [name]: value })).toEqual({
    ...ENVELOPE,
    tool: 'a/b',
    damaged: { [name]: value },
  });
});

it.each(['{"tool":', '[]', 'null', ''])('shows the detail %j as damaged text', (detail) => {
  expect(read(detail)).toEqual({ ...ENVELOPE, damaged: { detail } });
});

it('lets no detail pose as the record', () => {
  expect(
    read({ seq: 1, time: '', type: 'x', id: 'x', actor: 'x', outcome: 'allow', hash: 'x' }),
  ).toEqual(ENVELOPE);
});

it.each(['{', { id: 1, time: 1, type: [], actor: {}, outcome: null }])(
  'reads the detail under the record %j',
  (record) => {
    expect(read({ tool: 'a/b' }, record)).toEqual({
      seq: 7,
      time: '',
      type: '',
      id: '',
      actor: null,
      outcome: '',
      tool: 'a/b',
      hash: 'ab',
    });
  },
);

it('tells an erased detail from an erased key', () => {
  const retired = { ...RECORD, type: 'key.retired', outcome: 'success' };
  const detail = { purpose: 'data', keyId: 'k', cause: 'request', erased: true };
  expect(read(null)).toEqual({ ...ENVELOPE, erased: true });
  expect([read(null), read(null, retired), read(detail, retired)].map(isErased)).toEqual([
    true,
    true,
    false,
  ]);
});
