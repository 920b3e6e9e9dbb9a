import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { Redis } from 'ioredis';
import { createLogger } from '#libs/platform/log';
import { openState } from '#libs/platform/state';
import { checkRedis } from '../../apps/cli/src/doctor/redis.js';
import { NEEDED_COMMANDS } from '../../libs/platform/src/redis/commands.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres } from '../../tools/harness/postgres.js';
import { eventually, freePort, temporaryFolder } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { makeCa, pemFile } from '../support/certificates.js';
import { MockServer } from '../support/mock-server.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';

const log = createLogger('test', 'silent');
const ca = makeCa();
const caFile = pemFile(ca.cert);
const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function startRedis(settings = '') {
  const dir = temporaryFolder();
  const redis = await RedisServer.create('--dir', dir, ...settings.split(' ').filter(Boolean));
  cleanUps.push(() => redis.stop().then(() => rmSync(dir, { recursive: true })));
  return redis;
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => void server.close());
  return server.address().port;
}

function relay(socket, redis) {
  const onward = connect(Number(new URL(redis.url).port), '127.0.0.1');
  for (const [from, to] of [
    [socket, onward],
    [onward, socket],
  ])
    from.on('error', () => undefined).on('close', () => to.destroy());
  return socket.pipe(onward);
}

async function expectRefusal(url, expected) {
  await expect(openState(url, log)).rejects.toThrow(expected);
  const failures = (await checkRedis(url)).filter(({ status }) => status === 'failed');
  expect(failures.map(({ message, fix }) => `${message} ${fix}`)).toEqual([
    expect.stringMatching(expected),
  ]);
}

test.each([
  ['--maxmemory 100mb --maxmemory-policy volatile-lru', /volatile-lru.*noeviction/],
  ['--rename-command XADD other', /does not allow XADD\./],
  ['--rename-command EVAL other', /unknown command .eval.*Enable/i],
  ['--user default on nopass ~* &* +@all -@list', /does not allow LLEN.*ACL/],
  ['--user default on nopass ~* &* +@all -@dangerous', /NOPERM.*\+info/],
  ['--user default on nopass ~* resetchannels +@all', /NOPERM.*&gatehouse:\*/],
  ['--user default on nopass ~other:* &* +@all', /NOPERM.*~gatehouse:\*/],
  ['--requirepass secret', /password in REDIS_URL/],
])('%s is refused with the remedy, which doctor gives too', async (settings, expected) => {
  await expectRefusal((await startRedis(settings)).url, expected);
});

test('a cluster, a replica, and a database that Redis does not have are refused', async () => {
  const cluster = await startRedis(`--cluster-enabled yes --cluster-port ${await freePort()}`);
  await expectRefusal(cluster.url, /in cluster mode.*one shard/);
  const primary = await startRedis('--databases 1');
  await expectRefusal(`${primary.url}/3`, /out of range.*number in REDIS_URL/);
  const replica = await startRedis(`--replicaof 127.0.0.1 ${new URL(primary.url).port}`);
  await expectRefusal(replica.url, /replica.*primary/);
});

test("the remedy's ACL is enough", async () => {
  const { url } = await startRedis(
    '--user default on nopass ~gatehouse:* &gatehouse:* +@all -@dangerous +info',
  );
  expect(await checkRedis(url)).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
});

test('with no memory limit nothing is evicted, so a policy is only warned of', async () => {
  const { url } = await startRedis('--maxmemory-policy volatile-lru --rename-command CONFIG other');
  await (await openState(url, log)).close();
  expect(await checkRedis(url)).toMatchObject([{ status: 'ok' }, { status: 'warning' }]);
});

test('a start waits for a Redis that is loading its data', async () => {
  const { url } = await startRedis(
    '--enable-debug-command yes --key-load-delay 2000 --loading-process-events-interval-bytes 1024 --rdbcompression no',
  );
  const [admin, watcher] = [new Redis(url), new Redis(url)];
  cleanUps.push(() => [admin, watcher].forEach((client) => client.disconnect()));
  await Promise.all([admin.debug('POPULATE', 300, 'key', 1024), watcher.ping()]);
  const reloaded = admin.debug('RELOAD');
  await eventually(async () => /^loading:1/m.test(await watcher.info()));
  await (await openState(url, log)).close();
  await reloaded;
});

test('Redis is refused if it says it is version 5', async () => {
  const redis = await startRedis();
  const aged = (bytes) => bytes.toString().replace(/redis_version:\d/, 'redis_version:5');
  const port = await listening(
    createServer((socket) => relay(socket, redis).on('data', (bytes) => socket.write(aged(bytes)))),
  );
  await expectRefusal(`redis://127.0.0.1:${port}`, /too old.*Redis 6/);
});

test("Redis's own TLS, with a private CA and a client certificate", async () => {
  const [port, own, client] = [await freePort(), ca.server({ names: ['localhost'] }), ca.client()];
  await startRedis(
    `--tls-port ${port} --tls-ca-cert-file ${caFile} --tls-cert-file ${pemFile(own.cert)} --tls-key-file ${pemFile(own.key)}`,
  );
  const trust = `?sslrootcert=${caFile}`;
  const identity = `${trust}&sslcert=${pemFile(client.cert)}&sslkey=${pemFile(client.key)}`;
  await expectRefusal(`rediss://localhost:${port}`, /CA certificate.*sslrootcert/);
  await expectRefusal(
    `rediss://127.0.0.1:${port}${identity}`,
    /host name that the certificate has/,
  );
  await expectRefusal(`rediss://localhost:${port}${trust}`, /sslcert and sslkey/);
  await expectRefusal(`redis://localhost:${port}`, /rediss:\/\/ for TLS/);
  await expectRefusal(`redis://localhost:${port}${trust}`, /must start with rediss/);

  const state = await openState(`rediss://localhost:${port}${identity}`, log);
  cleanUps.push(() => state.close());
  await state.set('session/a/b', 'kept', 60_000);
  expect(await state.renew('session/a/b', 60_000)).toBe('kept');
});

test('Gatehouse runs on a Redis that is routed by name, with only commands of 6.0, beside PgBouncer', async () => {
  const [redis, postgres, server] = await Promise.all([
    startRedis(),
    Postgres.create(),
    MockServer.start(),
  ]);
  const pooler = await startPgBouncer(await postgres.addManagedDatabase(), {
    pool_mode: 'transaction',
  });
  const admin = new Redis(redis.url, { protocol: 2 });
  cleanUps.push(
    () => postgres.destroy(),
    () => pooler.stop(),
    () => server.stop(),
    () => admin.disconnect(),
  );

  // This user may run only what the start-up check asks for, so a command that it misses shows below.
  const checked = [
    ...NEEDED_COMMANDS.map(([name]) => name),
    'INFO',
    'EVAL',
    'SUBSCRIBE',
    'UNSUBSCRIBE',
  ];
  const docs = await admin.call('COMMAND', 'DOCS', ...checked);
  const since = docs.filter(Array.isArray).map((doc) => parseFloat(doc[doc.indexOf('since') + 1]));
  expect([since.length, since.filter((version) => !(version <= 6))]).toEqual([checked.length, []]);
  const rights = [...checked, 'MULTI', 'CLIENT'].map((name) => `+${name}`);
  await admin.acl(
    'SETUSER',
    'gatehouse',
    'on',
    '>secret',
    '~gatehouse:*',
    '&gatehouse:*',
    ...rights,
  );

  const names = new Set();
  const port = await listening(
    createTlsServer(ca.server(), (socket) => {
      names.add(socket.servername);
      relay(socket, redis).pipe(socket);
    }),
  );
  const gatehouse = await Gatehouse.prepare({
    DATABASE_URL: pooler.url,
    REDIS_URL: `rediss://gatehouse:secret@localhost:${port}?sslrootcert=${caFile}`,
  });
  cleanUps.push(() => gatehouse.destroy());
  await gatehouse.start();
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  await tenant.api('POST', '/servers', { name: 'mock', url: server.url });
  const { apiKey } = await tenant.addAgent('admin');
  const agent = await new RawAgent(`${tenant.proxyUrl}/mock`, apiKey).initialize();
  expect(codeOf(await agent.call('read'))).toBe('ok');
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  expect([[...names], await admin.acl('LOG')]).toEqual([['localhost'], []]);

  // A worker has no shared state whose opening would stop it.
  const REDIS_URL = `rediss://localhost:${port}`;
  expect(await gatehouse.run('worker', { REDIS_URL }).fails()).toMatch(
    /^Cannot connect to Redis.*sslrootcert/,
  );
});
