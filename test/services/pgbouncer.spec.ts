import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { Queue, Worker } from 'bullmq';
import { Database, migrate } from '#libs/database';
import { probeDatabase } from '#libs/platform/postgres';
import { migrateQueues, openBackend } from '#libs/platform/queue';
import { checkDatabase } from '../../apps/cli/src/doctor/database.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { MockServer } from '../support/mock-server.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';

let postgres, server, direct;
const cleanUps = [];

beforeAll(async () => {
  [postgres, server] = await Promise.all([Postgres.create(), MockServer.start()]);
  direct = await postgres.addManagedDatabase();
  await migrate(direct);
  await migrateQueues(direct);
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(() => Promise.all([postgres.destroy(), server.stop()]));

async function pooled(settings, url = direct) {
  const pooler = await startPgBouncer(url, settings);
  cleanUps.push(() => pooler.stop());
  return pooler.url;
}

// With Redis the jobs leave the database alone. Transaction mode with Redis is in managed-redis.spec.ts.
test.each([
  ['transaction', false, 3],
  ['session', false, 20],
  ['session', true, 20],
])(
  'in %s mode (Redis: %s, pool: %i), calls are served and jobs run',
  async (mode, withRedis, size) => {
    const name = `${mode}_${withRedis}`;
    await sql(postgres.url(), `CREATE DATABASE ${name} OWNER owner`);
    const url = await pooled(
      { pool_mode: mode, default_pool_size: size },
      postgres.url('owner', name),
    );
    const redis = withRedis ? await RedisServer.create() : undefined;
    const gatehouse = await Gatehouse.prepare({ DATABASE_URL: url, REDIS_URL: redis?.url });
    cleanUps.push(
      () => redis?.stop(),
      () => gatehouse.destroy(),
    );
    expect(await probeDatabase(url)).toBe(mode);
    await gatehouse.start();

    // More at once than the pooler has connections.
    await Promise.all(
      Array.from({ length: 6 }, async (_, n) => {
        const tenant = await Tenant.signUp(gatehouse.apiUrl);
        await tenant.api('POST', '/servers', { name: `mock${n}`, url: server.url });
        const { apiKey } = await tenant.addAgent('admin');
        const agent = await new RawAgent(`${tenant.proxyUrl}/mock${n}`, apiKey).initialize();
        await Promise.all(
          Array.from({ length: 4 }, async () => {
            const [answer, listed] = await Promise.all([
              agent.call('read'),
              tenant.api('GET', '/servers'),
            ]);
            expect(codeOf(answer)).toBe('ok');
            expect(JSON.stringify(listed).match(/mock\d/g)).toContain(`mock${n}`);
            expect(JSON.stringify(listed)).not.toMatch(new RegExp(`mock[^${n}]`));
          }),
        );
        expect(await tenant.verify()).toMatchObject({ status: 'intact' });
      }),
    );
    expect(gatehouse.output).not.toMatch(/unavailable|cannot be used|failed/);
    await gatehouse.stop();
    if (mode === 'session') return;

    // Whoever gets a server connection next finds it as new.
    const left = `SELECT current_user::text, current_setting('search_path') AS path, pg_sleep(0.1)::text,
    coalesce(current_setting('gatehouse.tenant', true), '') AS tenant,
    (SELECT count(*)::int FROM pg_listening_channels()) + (SELECT count(*)::int FROM pg_prepared_statements) +
    (SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory') AS held`;
    for (const [state] of await Promise.all(Array.from({ length: size }, () => sql(url, left))))
      expect(state).toMatchObject({
        current_user: 'owner',
        path: '"$user", public',
        tenant: '',
        held: 0,
      });
  },
);

test('a waiting worker is woken for a job, though no notification gets through', async () => {
  const databaseUrl = await pooled({ pool_mode: 'transaction' });
  const backend = openBackend({ databaseUrl }, 'transaction', 1);
  const done = [];
  const queue = new Queue('trial', backend.options);
  // By itself it would look again in an hour.
  const worker = new Worker('trial', ({ name }) => Promise.resolve(void done.push(name)), {
    ...backend.options,
    drainDelay: 3600,
  });
  cleanUps.push(
    () => backend.close(),
    () => Promise.all([worker.close(), queue.close()]),
  );
  await once(worker, 'drained');
  for (const name of ['first', 'second', 'third']) {
    await sql(databaseUrl, 'SELECT pg_sleep(0.1)');
    await queue.add(name, {});
    await eventually(() => done.includes(name));
  }
});

test('in session mode, busy connections take turns with waiting ones', async () => {
  const database = await Database.connect(
    await pooled({ pool_mode: 'session', default_pool_size: 4 }),
  );
  cleanUps.push(() => database.close());
  const nap = () =>
    database.forTenant(randomUUID(), ({ manager }) => manager.query('SELECT pg_sleep(0.05)'));
  const served = new Set();
  const began = performance.now();
  await Promise.all(
    Array.from({ length: 8 }, async (_, n) => {
      while (served.size < 8 && performance.now() - began < 20_000)
        await nap().then(() => served.add(n));
      expect(served.size).toBe(8);
    }),
  );
});

test("a relay that greets with a process id of its own, as Neon's does, is not taken for a pooler", async () => {
  const url = new URL(direct);
  const { port } = url;
  const relay = createServer((socket) => {
    const onward = connect(Number(port), '127.0.0.1').once('data', (greeting) => {
      greeting[greeting.indexOf('K\0\0\0\x0c') + 5] ^= 0x40;
    });
    pipeline(socket, onward, socket, () => undefined);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => void relay.close());
  url.port = relay.address().port;
  // On a busy machine a backend may be slow to end.
  await eventually(async () => (await probeDatabase(url.href)) === 'relay');
});

test('a statement whose server is lost behind the pooler may have committed', async () => {
  const database = await Database.connect(await pooled({ pool_mode: 'transaction' }));
  cleanUps.push(() => database.close());
  await expect(
    database.acrossTenants('SELECT pg_terminate_backend(pg_backend_pid())'),
  ).rejects.toMatchObject({ mayHaveCommitted: true });
});

test.each([
  [{ pool_mode: 'statement' }, '', /pool_mode = transaction/],
  [{ pool_mode: 'transaction' }, '?options=-cjit%3Doff', /remove it from DATABASE_URL/],
  [
    { pool_mode: 'session', default_pool_size: 1, query_wait_timeout: 0.2 },
    '',
    /Allow more connections/,
  ],
])('%j%s is refused with the remedy', async (settings, query, remedy) => {
  const url = (await pooled(settings)) + query;
  await expect(migrate(url)).rejects.toThrow(remedy);
  expect((await checkDatabase(url)).findings).toMatchObject([
    { status: 'failed', fix: expect.stringMatching(remedy) },
  ]);
});

test.each([
  ['transaction', 'ok'],
  ['session', 'warning'],
])('doctor notices %s mode', async (mode, status) => {
  const { findings } = await checkDatabase(await pooled({ pool_mode: mode }));
  expect(findings.find(({ check }) => check === 'pooler')).toMatchObject({ status });
});
