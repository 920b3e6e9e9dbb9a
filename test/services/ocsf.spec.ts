import { EVENT_TYPES } from '#libs/contracts/event-types';
import { ocsfLine } from '#libs/exports/reports';
import { apiActivity } from '../support/ocsf.js';

const TIME = '2026-03-04T09:30:00.123Z';
const bytes = (value) => Buffer.from(JSON.stringify(value));

function convert(record, detail) {
  const stored = {
    seq: 7,
    time: new Date(TIME),
    hash: Buffer.alloc(32, 1),
    record: bytes(record && { id: 'e', time: TIME, actor: 'a', outcome: 'success', ...record }),
    detail: detail && bytes(detail),
  };
  return apiActivity.parse(JSON.parse(ocsfLine(stored, { id: 't', slug: 'acme' })));
}

const FIELDS =
  `by caller client session address addresses tool server callId code reason count durationMs
  member report reportId`.split(/\s+/);
const ODD = [
  null,
  '',
  1.5,
  1e300,
  [],
  [[]],
  {},
  'x'.repeat(70_000),
  { id: 'a', email: 'ü@例.jp', roles: [1, ''], address: 'no' },
];

it.each(EVENT_TYPES)('%s is API Activity with any detail, and without one', (type) => {
  const details = [
    {},
    ...ODD.map((odd) => Object.fromEntries(FIELDS.map((field) => [field, odd]))),
  ];
  for (const [actor, outcome] of [
    ['a', 'success'],
    [null, 'failure'],
    [null, 'refused'],
  ]) {
    for (const detail of [...details, null]) {
      const event = convert({ type, actor, outcome }, detail);
      expect(event).toMatchObject({
        time: 1772616600123,
        api: { operation: type },
        metadata: { uid: 'e', sequence: 7 },
      });
      expect(event.activity_id).not.toBe(0);
      expect(event.unmapped.erased).toBe(detail ? undefined : true);
    }
  }
});

it.each([
  ['tool.call', 'allow', {}, 99, 1, 1],
  ['tool.call', 'allow', { alert: true }, 99, 1, 4],
  ['tool.call', 'deny', null, 99, 2, 3],
  ['tool.call', 'hold', {}, 99, 99, 1],
  ['tool.result', 'tool_error', {}, 99, 2, 2],
  ['tool.result', 'unknown', {}, 99, 0, 1],
  ['resource.read', 'allow', {}, 2, 1, 1],
  ['member.created', 'success', {}, 1, 1, 1],
  ['policy.updated', 'success', {}, 3, 1, 1],
  ['api_key.revoked', 'success', {}, 4, 1, 1],
  ['auth.failed', 'refused', {}, 99, 2, 3],
  ['audit.verified', 'broken', {}, 2, 2, 5],
  ['audit.head_mismatch', 'failure', {}, 99, 2, 5],
  ['constructor', 'success', {}, 0, 1, 1],
])('%s, %s, %j: activity %d, status %d, severity %d', (type, outcome, detail, ...ids) => {
  const event = convert({ type, outcome }, detail);
  expect([event.activity_id, event.status_id, event.severity_id]).toEqual(ids);
});

it('exports a record that was damaged', () => {
  expect(convert(null, {})).toMatchObject({ activity_id: 0, time: 1772616600123 });
});

it('takes neither the subject for the actor, nor broken text to the receiver', () => {
  const detail = {
    caller: { id: 'b', name: 'bot', roles: [] },
    by: { id: 'a', email: 'ada@example.com', address: '::ffff:192.0.2.1' },
    reason: 'a\ud800',
  };
  expect(convert({ type: 'caller.suspended' }, detail)).toMatchObject({
    actor: { user: { uid: 'a', email_addr: 'ada@example.com' } },
    resources: [{ type: 'caller', uid: 'b', name: 'bot' }],
    src_endpoint: { ip: '192.0.2.1' },
    status_detail: 'a\uFFFD',
  });
});
