import { KnownSecrets, redactArguments } from '#libs/detectors';
import { Policy, resolveAnnotations } from '#libs/policy';
import { CallReader } from './recorded-call.js';
import { compare } from './compare.js';

const policyOf = (document) => Policy.fromJson(JSON.stringify(document));
const EVERYTHING = { allow: [{ tools: ['*'], resources: ['*'] }] };

/** What a draft changes for one call, whose arguments go through the log's real redaction. */
function changeOf(
  draft,
  args,
  { current = EVERYTHING, type = 'tool.call', outcome = 'allow', ...rest } = {},
) {
  const { value, exact } = redactArguments(
    typeof args === 'string' ? args : JSON.stringify(args),
    new KnownSecrets([]),
  );
  const detail = {
    callId: 'c',
    tool: 'db/query',
    server: 'db',
    code: null,
    rule: null,
    findings: [],
    policyVersion: 1,
    caller: { id: 'i', name: 'n', roles: ['user'] },
    annotations: resolveAnnotations({}),
    arguments: value,
    argumentsExact: exact,
    ...rest,
  };
  const time = new Date('2026-03-04T09:30:00Z');
  const recorded = new CallReader().read({
    seq: 1,
    time,
    type,
    outcome,
    detail: JSON.stringify(detail),
  });
  const registry = { servers: new Map() };
  const policies = { current: policyOf(current), draft: policyOf({ ...EVERYTHING, ...draft }) };
  return compare(recorded, { ...policies, currentVersion: 2, registry }).change ?? 'same';
}

const SECRET = { user: 'bob', password: 'hunter2', rows: [{ id: 1, token: 't' }, { id: 2 }] };
const LONG_LIST = { list: Array.from({ length: 5000 }, (_, index) => `item${index}`), late: 1 };
const MANY_KEYS = { ...LONG_LIST.list, late: 1 };

it.each([
  ['args.user == "bob"', SECRET, 'newlyDenied'],
  ['args.user == "eve"', SECRET, 'same'],
  ['args.password == "hunter2"', SECRET, 'undetermined'],
  ['args["pass" + "word"] != "[redacted]"', SECRET, 'undetermined'],
  ['size(args.password) < 3', SECRET, 'undetermined'],
  ['has(args.password.x)', SECRET, 'undetermined'],
  ['args.password in ["a"]', SECRET, 'undetermined'],
  ['"a" in [args.password]', SECRET, 'undetermined'],
  ['[args.password] == ["a"]', SECRET, 'undetermined'],
  ['args.password == "x" && args.user == "eve"', SECRET, 'same'],
  ['args.password == "x" || args.user == "bob"', SECRET, 'newlyDenied'],
  ['args.user == "eve" ? args.password == "x" : false', SECRET, 'same'],
  ['has(args.password) && "password" in args && size(args) == 3', SECRET, 'newlyDenied'],
  ['has(args.force) || "force" in args', SECRET, 'same'],
  ['args.missing == 1', SECRET, 'newlyDenied'],
  ['args.rows.exists(row, row.id == 3)', SECRET, 'same'],
  ['args.rows.filter(row, row.id == 1).size() == 2', SECRET, 'same'],
  ['args.rows.exists(row, has(row.token) && row.token == "u")', SECRET, 'undetermined'],
  ['args.rows[0] == {"id": 1, "token": "t"}', SECRET, 'undetermined'],
  ['args.text == "[redacted]"', { text: '[redacted]' }, 'newlyDenied'],
  ['args.text.endsWith("b")', { text: 'a '.repeat(5000) }, 'undetermined'],
  ['args.id == 1', '{"id":9007199254740993}', 'undetermined'],
  ['"item1" in args.list && args.list[2] == "item2"', LONG_LIST, 'newlyDenied'],
  ['args.list.exists(item, item == "item1")', LONG_LIST, 'newlyDenied'],
  ['args.list.exists(item, item == "item4999")', LONG_LIST, 'undetermined'],
  ['"item4999" in args.list', LONG_LIST, 'undetermined'],
  ['size(args.list) > 4000', LONG_LIST, 'undetermined'],
  ['args.list.map(item, 1).size() > 4000', LONG_LIST, 'undetermined'],
  ['has(args.late)', LONG_LIST, 'newlyDenied'],
  ['has(args.late)', MANY_KEYS, 'undetermined'],
  ['args.exists(key, key == "late")', MANY_KEYS, 'undetermined'],
  ['has(args.late) && "admin" in caller.roles', MANY_KEYS, 'same'],
  ['now.getHours() == 9', {}, 'newlyDenied'],
])('a deny when %s', (when, args, change) => {
  expect(changeOf({ deny: [{ when }] }, args)).toBe(change);
});

it.each([
  [{ user: { oneOf: ['bob'] } }, SECRET, 'same'],
  [{ password: { noneOf: ['x'] } }, SECRET, 'undetermined'],
  [{ password: { noneOf: ['x'] }, user: { oneOf: ['eve'] } }, SECRET, 'newlyDenied'],
  [{ 'rows[].id': { oneOf: [1, 2] } }, SECRET, 'same'],
  [{ 'rows[].token': { oneOf: ['t'], optional: true } }, SECRET, 'undetermined'],
  [{ 'rows[].token': { oneOf: ['t'] } }, SECRET, 'newlyDenied'],
  [{ 'list[]': { oneOf: ['item*'] } }, LONG_LIST, 'undetermined'],
  [{ 'list[]': { noneOf: ['item1'] } }, LONG_LIST, 'newlyDenied'],
  [{ late: { oneOf: [1] } }, MANY_KEYS, 'undetermined'],
])('a requirement of %j', (constraints, args, change) => {
  expect(changeOf({ require: [{ arguments: constraints }] }, args)).toBe(change);
});

it('is determined where another rule settles what a gap leaves open', () => {
  const when = 'args.password == "x"';
  expect(changeOf({ allow: [{ when }, { roles: ['user'] }] }, SECRET)).toBe('same');
  expect(changeOf({ allow: [{ when }], deny: [{}] }, SECRET)).toBe('newlyDenied');
  expect(changeOf({ deny: [{ when, mode: 'observe' }] }, SECRET)).toBe('same');
  expect(changeOf({ approve: [{ when }] }, SECRET)).toBe('undetermined');
});

it('takes the recorded decision for the policy that made it, and for no other', () => {
  const current = { allow: [{ when: 'args.password == "hunter2"' }] };
  expect(changeOf({ allow: [] }, SECRET, { current, policyVersion: 2 })).toBe('newlyDenied');
  expect(changeOf({ allow: [] }, SECRET, { current })).toBe('undetermined');
});

it("knows that an agent has no claims, and does not know a token's", () => {
  const draft = { deny: [{ when: 'has(caller.claims.contractor)' }] };
  const caller = {
    id: 'i',
    name: 'n',
    roles: [],
    email: 'a@example.com',
    issuer: 'https://idp.example',
  };
  expect(changeOf(draft, {})).toBe('same');
  expect(changeOf(draft, {}, { caller })).toBe('undetermined');
  expect(changeOf({ deny: [{ when: 'caller.email != ""' }] }, {}, { caller })).toBe('newlyDenied');
});

it.each([
  ['db/https://a.example/*', 'newlyDenied'],
  ['db/https://b.example/*', 'same'],
  ['db/https://a.example/key/abc', 'undetermined'],
])('a deny of %s, on a URI that was redacted', (pattern, change) => {
  const read = { type: 'resource.read', tool: 'db/https://a.example/key/[redacted]' };
  expect(changeOf({ deny: [{ resources: [pattern] }] }, {}, read)).toBe(change);
});

it('inspects a call that was refused before its inspection, as far as it was kept', () => {
  const refused = { current: {}, outcome: 'deny', code: 'tool_not_allowed', findings: undefined };
  const draft = { inspect: { blockAt: 30 } };
  expect(changeOf(draft, SECRET, refused)).toBe('newlyAllowed');
  expect(changeOf(draft, { path: '../../../../etc/passwd' }, refused)).toBe('same');
  expect(changeOf(draft, LONG_LIST, refused)).toBe('undetermined');
});
