import { setTimeout as sleep } from 'node:timers/promises';
import { lockName } from '#libs/database';
import { sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';
import { PinnedData } from '../released/open.js';
import { withApprovals } from '../support/approvals.js';
import { DAY, HOUR, MINUTE } from '../support/clock.js';
import { withKeeper } from '../support/keeper.js';
import { statesOf } from '../support/rotation.js';
import { useSteppedDeployment } from '../support/stepped-deployment.js';

const soon = (probe) => eventually(() => sleep(100).then(probe));
/** The sweeps for schedules and keys come every 2 s. */
const swept = () => sleep(2500);

describe('the first reading of a clock that is ahead', () => {
  const data = new PinnedData('0.1.0', 'postgres');
  afterAll(() => data.destroy());

  test('deletes nothing that a release stored', async () => {
    await data.unpack();
    const query = (text) => data.withDatabase((url) => sql(url, text));
    const rows = async () =>
      (
        await query(
          ['revocations', 'logins', 'oauth_records', 'webhook_deliveries', 'reports']
            .map((table) => `SELECT '${table} ' || id AS row FROM ${table}`)
            .join(' UNION ALL '),
        )
      ).map(({ row }) => row);
    const before = await rows();
    data.clock.set(data.clock.offsetMs + 500 * DAY);
    // The sweeps of the second start come after a reading for sure.
    await data.gatehouse.start();
    await soon(
      async () =>
        (await query("SELECT FROM clock_spans WHERE read_at > now() - interval '1 hour'"))[0],
    );
    await data.gatehouse.stop();
    await data.gatehouse.start();
    await swept();
    expect(await rows()).toEqual(expect.arrayContaining(before));
  });
});

describe('schedules, keys and approvals', () => {
  const deployment = useSteppedDeployment('postgres');
  const { stepClock, restart, runFor } = deployment;
  const query = (text, ...values) => deployment.asSuperuser(text, values);
  const read = () =>
    soon(
      async () =>
        (
          await query(`SELECT FROM clock_spans WHERE abs(extract(epoch FROM now() - read_at)) < 60`)
        )[0],
    );
  /** A worker reads the clocks and looks at what is planned as it starts. */
  const startAfter = async (meanwhile) => {
    await restart(meanwhile);
    await read();
    await swept();
  };
  /** Running time passes, and the test's clock stays where it is. */
  const hold = (ms) =>
    withKeeper(deployment, ({ database }) =>
      database.forTenant('', async ({ manager }) => {
        await lockName(manager, 'running-time');
        await manager.query(
          `UPDATE clock_spans SET end_ms = end_ms + $1, lowest_offset_ms = lowest_offset_ms - $1
           WHERE end_ms = running_ms()`,
          [ms],
        );
      }),
    );

  let tenant, before;
  const stored = async () => ({
    keys: await query(
      'SELECT id, state, due_at, replaced_at FROM tenant_keys WHERE tenant_id = $1 ORDER BY id',
      tenant.id,
    ),
    schedules: await query('SELECT period_end FROM report_schedules'),
    reports: await query('SELECT id FROM reports'),
    approvals: await query('SELECT status FROM approvals'),
  });

  beforeAll(async () => {
    // Far from the end of a day.
    await deployment.setClock(DAY + 6 * HOUR - (Date.now() % DAY));
    const setup = await withApprovals(deployment, { hold: '0s' });
    tenant = setup.tenant;
    await setup.agent.call('write');
    await tenant.api('POST', '/report-schedules', { format: 'csv', frequency: 'daily' });
    await tenant.api('PUT', '/keys/audit/schedule', { every: '60d' });
    for (const purpose of ['token', 'data']) await tenant.api('POST', `/keys/${purpose}/rotate`);
    await read();
    before = await stored();
  });

  test.each([
    ['back', -500],
    ['forward', 500],
  ])('are unchanged by a short step %s', async (_way, days) => {
    await startAfter(() => stepClock(days));
    await stepClock(-days);
    await read();
    await swept();
    expect(await stored()).toEqual(before);
  });

  test('an overlap lasts its running time, and a long step back moves no schedule', async () => {
    await stepClock(-500);
    await read();
    await startAfter(() => hold(20 * MINUTE));
    const { keys, schedules } = await stored();
    expect(schedules).toEqual(before.schedules);
    expect(keys.map(({ replaced_at }) => replaced_at)).toEqual(
      before.keys.map(({ replaced_at }) => replaced_at),
    );
    const active = (all) => all.filter(({ state }) => state === 'active');
    expect(active(keys)).toEqual(active(before.keys));
    await soon(async () => (await statesOf(tenant, 'token')).includes('retired'));
    expect(await statesOf(tenant, 'data')).toEqual(['active', 'retiring']);
  });

  test('a long step forward erases no key early, and its periods get their reports again', async () => {
    await stepClock(1000);
    await read();
    await hold(20 * MINUTE);
    await soon(async () => (await stored()).reports.length > 0);
    await swept();
    expect((await statesOf(tenant, 'audit')).length).toBe(2);
    expect(await statesOf(tenant, 'data')).toEqual(['active', 'retiring']);

    await stepClock(-500);
    await read();
    await runFor(8);
    await restart(() => undefined);
    const [{ period_end: first }] = before.schedules;
    const [{ from_time }] = await eventually(async () => {
      const real = await query(
        `SELECT from_time FROM reports WHERE to_time < now() ORDER BY from_time`,
      );
      return real.length > 0 && real;
    });
    expect(from_time.getTime()).toBe(first.getTime() - DAY);
    const [{ due }] = await query(
      `SELECT max(due_at) < now() + interval '61 days' AS due FROM tenant_keys`,
    );
    expect(due).toBe(true);
  });
});
