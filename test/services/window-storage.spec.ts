import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { Database, migrate } from '#libs/database';
import { createLogger } from '#libs/platform/log';
import { LockedTransactions, RequestLimiter, WindowPruner } from '#libs/check-state';
import { openState } from '#libs/platform/state';
import { parseRate } from '#libs/base/units';
import { Postgres, sql } from '../../tools/harness/postgres.js';
import { RedisServer } from '../../tools/harness/redis.js';

const windowOf = (rate) => ({ key: randomUUID(), rate: parseRate(rate) });
const states = {};
let postgres, redis, database, tenantId;
const asSuperuser = (text, values?) => sql(postgres.url('postgres', 'gatehouse'), text, values);

beforeAll(async () => {
  [postgres, redis] = await Promise.all([Postgres.create(), RedisServer.create()]);
  const url = await postgres.addManagedDatabase();
  await migrate(url);
  database = await Database.connect(url);
  const log = createLogger('test', 'silent');
  states.memory = await openState(undefined, log);
  states.Redis = await openState(redis.url, log);
});

beforeEach(async () => {
  tenantId = randomUUID();
  await asSuperuser(
    `INSERT INTO tenants (id, slug, name, version, created_at) VALUES ($1::uuid, $1, '', 1, now())`,
    [tenantId],
  );
});

afterEach(() => jest.restoreAllMocks());

afterAll(async () => {
  for (const state of Object.values(states)) state.close();
  await database?.close();
  await Promise.all([postgres?.destroy(), redis?.stop()]);
});

function limiterOn(state) {
  const limiter = new RequestLimiter(state, database, new LockedTransactions(database));
  const fullOrNothing = (outcome) => ('window' in outcome ? outcome : undefined);
  return { spend: (id, windows) => limiter.reserve(id, windows).then(fullOrNothing) };
}
const spend = (...windows) => limiterOn(states.memory).spend(tenantId, windows);
const rows = () => asSuperuser('SELECT * FROM rate_windows WHERE tenant_id = $1', [tenantId]);

/** As if all that is stored had been written on a clock this far from today's. */
const shift = (hours) =>
  asSuperuser(
    `UPDATE rate_windows SET ends_at = ends_at + $2 * interval '1 hour', buckets = (
       SELECT jsonb_agg(jsonb_build_array(b -> 0, (b ->> 1)::bigint + $2 * 3600000))
       FROM jsonb_array_elements(buckets) b) WHERE tenant_id = $1`,
    [tenantId, hours],
  );

it.each(['memory', 'Redis'])('%s gives back a reserved use, and not a later one', async (kind) => {
  const [state, window] = [states[kind], windowOf('2/min')];
  const reservation = await state.reserve([window]);
  await sleep(200);
  const secondAt = performance.now();
  expect(await state.spend([window])).toBeUndefined();
  expect(await state.reserve([window])).toMatchObject({ window });
  await reservation.giveBack();
  expect(await state.spend([window])).toBeUndefined();
  const { retryAfterMs } = await state.spend([window]);
  expect(performance.now() + retryAfterMs).toBeGreaterThanOrEqual(secondAt + 60_000);
});

it('a burst shares transactions, and a refused flood or a short window needs none', async () => {
  const limiter = limiterOn(states.Redis);
  const windows = [windowOf('250/d'), windowOf('1000/min')];
  const transactions = jest.spyOn(database, 'forTenant');
  const burst = await Promise.all(
    Array.from({ length: 300 }, () => limiter.spend(tenantId, windows)),
  );
  expect(burst.filter((exceeded) => !exceeded)).toHaveLength(250);
  expect(transactions.mock.calls.length).toBeLessThan(10);

  transactions.mockClear();
  for (let nth = 0; nth < 1000; nth++)
    expect((await limiter.spend(tenantId, windows)).window).toBe(windows[0]);
  expect(await limiter.spend(tenantId, [windowOf('1/59min')])).toBeUndefined();
  expect(transactions).not.toHaveBeenCalled();
});

it('spends in every long window or in none, whatever its key holds', async () => {
  const [wide, narrow] = [windowOf('2/d'), { ...windowOf('1/h'), key: '\0é'.repeat(50_000) }];
  const full = [];
  for (const windows of [[wide, narrow], [wide, narrow], [wide], [wide]])
    full.push((await spend(...windows))?.window);
  expect(full).toEqual([undefined, narrow, undefined, wide]);
});

it('uses from a clock that was years ahead hold a caller up for one window', async () => {
  const window = windowOf('1/h');
  await spend(window);
  await shift(20_000);
  const { retryAfterMs } = await spend(window);
  await sleep(20);
  expect(retryAfterMs).toBe(3_600_000);
  expect((await spend(window)).retryAfterMs).toBeLessThan(3_600_000);
});

describe('pruning', () => {
  it('removes what is over, but not in the round after a step of the clock', async () => {
    await spend(windowOf('1/h'), windowOf('1/d'));
    await shift(-2);
    const pruner = new WindowPruner(database);
    await pruner.prune();
    expect(await rows()).toHaveLength(2);

    // The database's clock has gone two hours further than the monotonic one.
    const monotonic = performance.now.bind(performance);
    jest.spyOn(performance, 'now').mockImplementation(() => monotonic() - 7_200_000);
    await pruner.prune();
    expect(await rows()).toHaveLength(2);
    await pruner.prune();
    expect(await rows()).toMatchObject([{ window_ms: 86_400_000 }]);
  });

  it('does not wait years for a window that a wrong clock wrote', async () => {
    await spend(windowOf('1/h'));
    await shift(20_000);
    const pruner = new WindowPruner(database);
    await pruner.prune();
    await pruner.prune();
    expect(await rows()).toHaveLength(1);
    await shift(-3);
    await pruner.prune();
    expect(await rows()).toEqual([]);
  });
});
