import { sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';
import { PinnedData } from '../released/open.js';
import { DAY } from '../support/clock.js';
import { savePack } from '../support/packs.js';
import { useSteppedDeployment } from '../support/stepped-deployment.js';

describe('a restore', () => {
  const deployment = useSteppedDeployment('postgres');
  const { restart, stepClock, runFor, applyRetention } = deployment;
  const onServer = (text) => sql(deployment.postgres.url(), text);

  test('is recovered from whatever time its lost checkpoints have, and no jump ends its pause', async () => {
    const tenant = await deployment.signUp();
    const erased = async () => (await tenant.events())[0].erased ?? false;
    await applyRetention(tenant);
    await runFor(398);
    await restart(() => onServer('CREATE DATABASE backup TEMPLATE gatehouse OWNER owner'));
    await stepClock(700);
    await tenant.addAgent('lost');
    await savePack(deployment, tenant);
    await restart(async () => {
      await stepClock(-700);
      await onServer('DROP DATABASE gatehouse');
      await onServer('ALTER DATABASE backup RENAME TO gatehouse');
      await deployment.gatehouse.run('recover').succeeds();
    });
    expect(await tenant.verify()).toMatchObject({ status: 'gap' });

    await applyRetention(tenant);
    await runFor(6);
    await stepClock(30);
    await applyRetention(tenant);
    expect(await erased()).toBe(false);
    await stepClock(-30);
    await runFor(2);
    await applyRetention(tenant);
    expect(await erased()).toBe(true);
  });
});

describe('details that were stored before running time was counted', () => {
  const data = new PinnedData('0.1.0', 'postgres');
  afterAll(() => data.destroy());

  test('have the age that their daily verifications show', async () => {
    await data.unpack();
    const shop = data.tenant('shop');
    // Ten records were there 420 days ago, and the others only 300.
    await data.withDatabase((url) => sql(url, 'DELETE FROM verifications WHERE day IS NOT NULL'));
    await data.withDatabase((url) =>
      sql(
        url,
        `INSERT INTO verifications (tenant_id, id, day, status, records, created_at)
         SELECT $1, gen_random_uuid(), current_date + n, 'intact', CASE WHEN n <= 120 THEN 10 ELSE 200 END, now()
         FROM generate_series(1, 420) n`,
        [shop.id],
      ),
    );
    data.clock.set(data.clock.offsetMs + 420 * DAY);
    await data.gatehouse.start();
    const { ranges } = await eventually(async () =>
      (await shop.events({ type: 'audit.erased' })).find(({ cause }) => cause === 'retention'),
    );
    expect(ranges).toEqual([[1, 10]]);
  });
});
