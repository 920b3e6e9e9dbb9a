import { execFileSync } from 'node:child_process';
import { recordEvent } from '#libs/audit';
import { Keyring } from '#libs/keyring';
import { personId } from '#libs/auth/identity';
import { withApprovals } from '../support/approvals.js';
import { chained, tamper } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { withKeeper } from '../support/keeper.js';
import { fingerprintsOf } from '../support/packs.js';

const deployment = useDeployment({}, 'postgres');

/** The report's text, with each run of blanks as one space. */
async function reportOf(tenant, period = {}) {
  const input = await tenant.download({ format: 'pdf', ...period });
  return execFileSync('pdftotext', ['-layout', '-', '-'], { input })
    .toString()
    .replace(/\s+/g, ' ');
}

const record = ({ id }, events) =>
  withKeeper(deployment, ({ database, masterKey }) =>
    database.forTenant(id, async (tx) => {
      const keyring = await Keyring.load(tx, masterKey);
      for (const event of events) await recordEvent(tx, keyring, event);
    }),
  );

test('it tells of calls, approvals, changes and access, and counts a held call once', async () => {
  const { tenant, agent, asked, approve, deny, addMember } = await withApprovals(deployment);
  const ada = await addMember('ada', 'approver', ['finance']);
  await agent.call('read');
  await agent.call('unknown');
  for (const vote of [approve, deny]) {
    const waiting = agent.call('write');
    await vote(await asked(), ada.apiKey, 'ticket 42');
    await waiting;
  }
  await tenant.api('POST', '/keys/checkpoint/rotate', {});
  await tenant.verify();

  const text = await reportOf(tenant);
  const [first, current] = await fingerprintsOf(tenant);
  for (const expected of [
    'The audit chain is intact',
    `Signing key now ${current} First signing key ${first}`,
    '4 calls: 1 allowed, 2 held for approval and 1 refused',
    'admin-agent 1 2 1 4',
    'mock/write 0 2 0 2',
    'A person denied it 1 approval_denied, rule ask-first',
    '1 went on to run and 1 met a refusal',
    'ada@example.com 1 1 2',
    'ticket 42',
    'Policy saved owner@example.com',
    'purpose: checkpoint',
    'Who has access Present state, not verified',
    'ada@example.com approver finance 1',
    'It claims no compliance',
  ])
    expect(text).toContain(expected);
  expect(text).toMatch(/[12] intact, 0 with a gap, 0 broken/);
});

test('an approval that was stopped counts as denied, and shows both votes', async () => {
  const { tenant, agent, asked, approve, deny } = await withApprovals(deployment, { hold: '0s' });
  await agent.call('write');
  const approval = await asked();
  await approve(approval, undefined, 'looks right');
  await deny(approval, undefined, 'a zero too many');
  const text = await reportOf(tenant);
  for (const expected of [
    '1 0 1 0 0 Requested Approved and used Denied',
    'owner@example.com 1 1 2',
    'looks right',
    'a zero too many',
  ])
    expect(text).toContain(expected);
});

test('an empty period says so, and still shows who has access now', async () => {
  const { tenant, agent } = await deployment.connect();
  await agent.call('read');
  const text = await reportOf(tenant, { from: '2020-01-01', to: '2020-01-31' });
  expect(text).toContain('From 2020-01-01 00:00:00 to 2020-01-31 23:59:59 UTC');
  expect(text).toContain('No calls were recorded in this period');
  expect(text).toContain('admin-agent admin');
  expect(text).not.toContain('without a verification');
});

test('erased calls count by decision, without their names', async () => {
  const tenant = await deployment.signUp();
  const id = personId(tenant.id, 'an-issuer', 'a-subject');
  const detail = { caller: { id, name: 'private-name' }, tool: 'mock/private-name' };
  await record(
    tenant,
    ['allow', 'deny'].map((outcome) => ({ type: 'tool.call', actor: id, outcome, detail })),
  );
  await tenant.runJob('/erasures', { caller: id, reason: 'request 17' });
  const text = await reportOf(tenant);
  expect(text).toContain('2 calls: 1 allowed, 0 held for approval and 1 refused');
  expect(text).toContain(`Name erased 1 0 1 2 ${id}`);
  expect(text).toContain('request 17');
  expect(text).not.toContain('private-name');
});

test('names are readable or escaped, and a list that is cut says so', async () => {
  const { tenant, agent } = await deployment.connect();
  const names = ['Жанна-Ωμέγα', '中文', 'a\u202eb) Tj', 'W'.repeat(5000)];
  for (const name of [...names, ...names]) await agent.call(name);
  for (let count = 0; count < 16; count++) await agent.call(`unknown-${count}`);
  const text = await reportOf(tenant);
  for (const expected of [
    'mock/Жанна-Ωμέγα 0 0 2 2',
    'mock/<U+4E2D><U+6587> 0 0 2 2',
    'mock/a<U+202E>b) Tj 0 0 2 2',
    'All others 0 0 5 5 This list is cut to the most frequent 15 of 20',
  ])
    expect(text).toContain(expected);
  expect(text).toMatch(/W… #[\da-f]{8}/);
});

test('a gap is on the first page, and its records are named', async () => {
  const tenant = await deployment.signUp();
  const detail = { from: 4, to: 90, reason: 'the disk failed' };
  await record(tenant, [{ type: 'audit.gap', actor: null, outcome: 'lost', detail }]);
  const text = await reportOf(tenant);
  expect(text).toContain('The audit chain has a recorded gap');
  expect(text).toContain('4 to 90 the disk failed');
});

test('a broken chain is reported, whatever its records now hold', async () => {
  const tenant = await deployment.signUp();
  for (let count = 0; count < 3; count++) await tenant.addAgent('user');
  await chained(deployment, tenant);
  const forged = [
    'not JSON',
    '{"type":"tool.call","outcome":"deny","time":"+275760-09-13T00:00:00.000Z","actor":[]}',
    '{"type":"agent.created","time":"never"}',
    '{"type":{"toString":1},"outcome":{"toString":1}}',
  ];
  const updates = forged.map(
    (bytes, index) =>
      `UPDATE audit_log SET record = '${bytes}' WHERE tenant_id = '${tenant.id}' AND seq = ${index + 2}`,
  );
  await tamper(deployment, updates.join(';'));
  const text = await reportOf(tenant);
  expect(text).toContain('The audit chain is broken at record 2');
  expect(text).toContain('record 4, unverified');
  expect(text).not.toContain('From the verified chain');
});
