import { verifyPack } from '#libs/audit/evidence';
import { RunningTime } from '#libs/retention';
import { eventually } from '../../tools/harness/program.js';
import { withApprovals } from '../support/approvals.js';
import { useCompanyLogin } from '../support/company-login.js';
import { withKeeper } from '../support/keeper.js';
import { runVerify, savePack } from '../support/packs.js';
import { useSteppedDeployment } from '../support/stepped-deployment.js';

const deployment = useSteppedDeployment('postgres');
const connect = useCompanyLogin(deployment);
const { asSuperuser } = deployment;
const codeOf = async (response) => (await response.json()).code;

async function tidyAfter(days, tenant) {
  await deployment.applyRetention(tenant);
  await deployment.runFor(days);
  await deployment.applyRetention(tenant);
}

test("one person's details are erased, and the chain and its packs show by whom and why", async () => {
  const { tenant, company, client, ada } = await connect();
  const email = 'sam@example.com';
  const sam = await company.signIn('sam', { name: 'Sam Sample', groups: ['security'] });
  await sam.request('POST', '/agents', { name: 'made-by-sam', roles: [] });
  await client.call(await client.authorize(sam.browser));
  await client.call(await client.authorize(ada));
  const until = new Date().toISOString();
  expect(await codeOf(await tenant.request('POST', '/erasures', { email, reason: 'asked' }))).toBe(
    'conflict',
  );
  await tenant.api('POST', '/people/offboard', { email });
  expect(
    await codeOf(await tenant.request('POST', '/erasures', { email, reason: `${email} asked` })),
  ).toBe('invalid_request');

  const [{ callId }] = await tenant.events({ type: 'tool.call' });
  expect(
    await codeOf(await tenant.request('POST', '/erasures', { caller: callId, reason: 'asked' })),
  ).toBe('invalid_request');
  const erasure = await tenant.runJob('/erasures', { email, reason: 'request 17' });
  const events = await tenant.events();
  expect(erasure).toMatchObject({
    status: 'done',
    erased: events.filter(({ erased }) => erased).length,
  });
  expect(JSON.stringify([events, await tenant.api('GET', '/people')])).not.toMatch(
    /sam@|Sam Sample|"sam"/,
  );
  expect(events.filter(({ type }) => type === 'tool.call')).toMatchObject([
    { erased: true, decision: 'allow' },
    { caller: { email: 'ada@example.com' } },
  ]);
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  for (const period of [{}, { to: until }]) {
    const { code, output } = await runVerify(
      deployment,
      await savePack(deployment, tenant, period),
    );
    expect([code, output]).toEqual([
      0,
      expect.stringMatching(
        new RegExp(`erased: \\d+ details, by ${erasure.requestedBy}.*request 17`),
      ),
    ]);
  }
});

test('retention removes what is old enough, and a legal hold stops it and erasure', async () => {
  const { tenant, agent, asked, approve, addMember } = await withApprovals(deployment, {
    hold: '0s',
  });
  await agent.call('write');
  await approve(await asked());
  await agent.call('write');
  const report = await tenant.runJob('/reports', { format: 'csv' });
  const kept = async () => [
    (await tenant.events({ type: 'tool.call' })).filter(({ erased }) => !erased).length,
    ...(await Promise.all(
      ['/approvals', '/reports'].map(async (path) => (await tenant.api('GET', path)).items.length),
    )),
  ];
  expect(await codeOf(await tenant.request('PATCH', '/retention', { days: 180 }))).toBe(
    'invalid_request',
  );

  const { apiKey } = await addMember('admin', 'admin');
  expect(
    (await tenant.request('PATCH', '/retention', { legalHold: 'a dispute' }, apiKey)).status,
  ).toBe(200);
  expect(
    await codeOf(await tenant.request('PATCH', '/retention', { legalHold: null }, apiKey)),
  ).toBe('forbidden');
  expect(
    await codeOf(
      await tenant.request('POST', '/erasures', { email: 'a@example.com', reason: 'asked' }),
    ),
  ).toBe('legal_hold');
  expect(await codeOf(await tenant.request('DELETE', `/reports/${report.id}`))).toBe('legal_hold');
  const counts = () => asSuperuser('SELECT FROM audit_counts WHERE tenant_id = $1', [tenant.id]);
  // A refusal is recorded a moment later. After the clock's step, it would be counted as new.
  await eventually(async () => (await tenant.events({ type: 'request.refused' }))[0]);
  expect(await counts()).not.toEqual([]);
  await tidyAfter(100, tenant);
  expect(await counts()).toEqual([]);
  expect(await kept()).toEqual([2, 1, 1]);

  expect(await tenant.api('PATCH', '/retention', { legalHold: null })).toEqual({
    days: 400,
    legalHold: null,
  });
  await tidyAfter(299, tenant);
  expect(await kept()).toEqual([2, 0, 0]);
  for (let run = 0; run < 2; run++) await tidyAfter(2, tenant);
  expect(await kept()).toEqual([0, 0, 0]);
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  expect(await verifyPack(await savePack(deployment, tenant))).toMatchObject({
    status: 'intact',
    erasures: expect.arrayContaining([
      expect.objectContaining({ cause: 'retention', reason: 'older than 400 days' }),
    ]),
  });
});

test('a pack is not signed over a policy that was removed from the table', async () => {
  const { tenant } = await deployment.connect({ policy: { allow: [{}] } });
  await asSuperuser('DELETE FROM policies WHERE tenant_id = $1 AND version = 2', [tenant.id]);
  expect(await tenant.runJob('/reports', { format: 'evidence' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('Version 2'),
  });
});

test("the database's owner cannot use retention to remove a young detail, or to cover a removal", async () => {
  const { tenant, agent } = await deployment.connect();
  await agent.call('read');
  const [{ seq }] = await tenant.events({ type: 'tool.call' });
  await asSuperuser('UPDATE tenants SET retention_days = 1 WHERE id = $1', [tenant.id]);
  await tidyAfter(100, tenant);
  await asSuperuser('UPDATE retention_marks SET running_ms = -1e12 WHERE tenant_id = $1', [
    tenant.id,
  ]);
  await deployment.applyRetention(tenant);
  expect(await tenant.events({ type: 'audit.erased' })).toEqual([]);

  await asSuperuser(
    `SET gatehouse.erasing = 'on'; DELETE FROM audit_details WHERE tenant_id = '${tenant.id}' AND seq = ${seq}`,
  );
  await tidyAfter(500, tenant);
  expect(await tenant.verify()).toMatchObject({
    status: 'broken',
    firstBadSeq: seq,
    reason: 'the detail is missing',
  });
  expect(
    await tenant.runJob('/erasures', { email: 'a@example.com', reason: 'asked' }),
  ).toMatchObject({ status: 'chain_broken' });
  expect(await tenant.runJob('/reports', { format: 'evidence' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining(`record ${seq}`),
  });
});

describe('with a clock that has been wrong', () => {
  const erasedCalls = async (tenant) =>
    (await tenant.events({ type: 'tool.call' })).map(({ erased = false }) => erased);

  test('a detail that was stamped in the past or in the future goes at its true age', async () => {
    const { tenant, agent } = await deployment.connect();
    for (const days of [-5000, 30_000, -25_000]) {
      await deployment.stepClock(days);
      await agent.call('read');
    }
    await tidyAfter(399, tenant);
    expect(await erasedCalls(tenant)).toEqual([false, false, false]);
    await tidyAfter(2, tenant);
    expect(await erasedCalls(tenant)).toEqual([true, true, true]);
    expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  });

  test('downtime counts once the clock has held, and the worker applies it by itself', async () => {
    const { tenant, agent } = await deployment.connect();
    await agent.call('read');
    await tidyAfter(100, tenant);
    await deployment.restart(() => deployment.stepClock(350));
    await tidyAfter(6, tenant);
    expect(await erasedCalls(tenant)).toEqual([false]);
    expect(await deployment.metric('clock_unconfirmed_seconds')).toBeGreaterThan(349 * 86_400);

    await deployment.runFor(2);
    await asSuperuser(`UPDATE tenants SET tidied_at = 'epoch' WHERE id = $1`, [tenant.id]);
    await eventually(async () => (await erasedCalls(tenant))[0]);
    expect(await deployment.metric('clock_unconfirmed_seconds')).toBeLessThan(3600);
  });
});

test('several workers count running time once', async () => {
  await withKeeper(deployment, async ({ database }) => {
    const read = async () => Number((await asSuperuser('SELECT running_ms()'))[0].running_ms);
    await new RunningTime(database).advance();
    const [before, began] = [await read(), performance.now()];
    const counters = [1, 2, 3, 4].map(() => new RunningTime(database));
    for (let round = 0; round < 5; round++)
      for (const counter of counters) {
        // So the database's clock, which races here, is no bound.
        await deployment.stepClock(0.001);
        await counter.advance();
      }
    const counted = (await read()) - before;
    expect(counted).toBeGreaterThan(1000);
    expect(counted).toBeLessThan(performance.now() - began + 1000);
  });
});
