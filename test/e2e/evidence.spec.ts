import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { verifyPack } from '#libs/audit/evidence';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { fingerprintsOf, runVerify, savePack } from '../support/packs.js';

const deployment = useDeployment();

test('a pack verifies offline under the key that was pinned, and under no other', async () => {
  const [{ tenant, agent }, other] = [await deployment.connect(), await deployment.signUp()];
  await agent.call('read', { path: 'naïve 名前 \u2028' });
  const early = await savePack(deployment, tenant);
  await tenant.api('POST', '/keys/checkpoint/rotate');
  const late = await savePack(deployment, tenant);
  const [first, second] = await fingerprintsOf(tenant);

  expect(await runVerify(deployment, late, '--key', first.toUpperCase(), '--after', early)).toEqual(
    {
      code: 0,
      output: expect.stringMatching(
        new RegExp(`^intact: \\d+ records, 1 to [^]*${second}[^]*continues`),
      ),
    },
  );
  expect(await runVerify(deployment, early)).toEqual({
    code: 0,
    output: expect.stringMatching(new RegExp(`${first}\nThe signer was not checked`)),
  });
  expect(await runVerify(deployment, early, '--key', second)).toEqual({
    code: 1,
    output: expect.stringMatching(/^broken/),
  });
  expect(await runVerify(deployment, early, '--key', '')).toEqual({
    code: 1,
    output: expect.stringContaining('must be a fingerprint'),
  });
  expect(await verifyPack(await savePack(deployment, other), { key: first })).toMatchObject({
    status: 'broken',
  });
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
});

test('packs of periods that meet continue each other, and one that skips a period does not', async () => {
  const { tenant, agent } = await deployment.connect();
  const moments = [];
  for (let period = 0; period < 3; period++) {
    await agent.call('read');
    await sleep(30);
    moments.push(new Date().toISOString());
    await sleep(30);
  }
  const periods = [
    { to: moments[0] },
    { from: moments[0], to: moments[1] },
    { from: moments[1], to: moments[2] },
    { from: '2999-01-01' },
  ];
  const [a, b, c, empty] = await Promise.all(
    periods.map((period) => savePack(deployment, tenant, period)),
  );
  const middle = await verifyPack(b, { after: a });
  expect(middle).toMatchObject({ status: 'intact' });
  expect(await verifyPack(c, { after: b })).toMatchObject({ status: 'intact' });
  expect(await verifyPack(c, { after: a })).toMatchObject({
    status: 'broken',
    firstBadSeq: middle.manifest.after.seq + 1,
  });
  expect(await verifyPack(a, { after: b })).toMatchObject({
    status: 'broken',
    reason: expect.stringContaining('ends before'),
  });
  const { manifest } = await verifyPack(empty);
  expect(manifest.after).toEqual(manifest.last);
  expect(await tenant.runJob('/reports', { format: 'evidence', to: '2001-01-01' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('first record'),
  });
});

test('the head gets a checkpoint outside the database without being asked', async () => {
  const { tenant, agent } = await deployment.connect();
  await agent.call('unknown');
  const [{ seq }] = await tenant.events({ type: 'tool.call' });
  const folder = `${deployment.gatehouse.dataDir}/checkpoints`;
  const signed = () =>
    readdirSync(folder, { recursive: true }).filter(
      (name) => name.includes(tenant.id) && name.endsWith('.json'),
    );
  await eventually(
    () => signed().some((name) => Number(/\/(\d+)-/.exec(name.slice(36))[1]) >= seq),
    30_000,
  );
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
});
