import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { Redis } from 'ioredis';
import { Database, migrate } from '#libs/database';
import { checkOf, Keyring } from '#libs/keyring';
import { checkDatabase } from '../../apps/cli/src/doctor/database.js';
import { diagnose } from '../../apps/cli/src/doctor/diagnose.js';
import { TEMPLATE_FILE } from '../../libs/database/src/embedded/template.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, sql } from '../../tools/harness/postgres.js';
import { eventually, freePort, ROOT } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';

const key = randomBytes(32);
const otherKey = randomBytes(32).toString('base64');
let postgres, redis, url, idle, embedded;

beforeAll(async () => {
  [idle, embedded] = await Promise.all([Gatehouse.prepare(), Gatehouse.prepare()]);
  [postgres, redis] = await Promise.all([Postgres.create(), RedisServer.create()]);
  url = await postgres.addManagedDatabase();
});
afterAll(() => Promise.all([idle.destroy(), embedded.destroy(), postgres.destroy(), redis.stop()]));

/** What each check says, as `status: message`. */
const byCheck = (findings) => {
  for (const { status, fix } of findings) expect(Boolean(fix)).toBe(status !== 'ok');
  const said = {};
  for (const { check, status, message } of findings)
    said[check] = `${said[check] ?? ''}${status}: ${message}\n`;
  return said;
};
const check = async (variables = {}, timeoutMs = 20_000) =>
  byCheck(await diagnose({ ...idle.env, ...variables }, timeoutMs));
const onPostgres = (variables = {}) =>
  check({ DATABASE_URL: url, GATEHOUSE_MASTER_KEY: key.toString('base64'), ...variables });
const asSuperuser = (text, values?) => sql(postgres.url('postgres', 'gatehouse'), text, values);

test('a fresh machine passes, and gets no files', async () => {
  for (const variables of [{}, { GATEHOUSE_DATA_DIR: `${idle.dataDir}/new/data` }])
    expect(Object.values(await check(variables)).join()).not.toContain('failed');
  expect(readdirSync(idle.dataDir)).toEqual([]);
});

test('every failure shows at once, without a password', async () => {
  const port = await freePort();
  const said = await check({
    GATEHOUSE_API_PORT: 'hunter2',
    GATEHOUSE_PROXY_PROT: '1',
    DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${port}/db`,
    REDIS_URL: `redis://:hunter2@127.0.0.1:${port}`,
    GATEHOUSE_DATA_DIR: `${ROOT}/package.json`,
    MCP_STDIO_SERVERS_ENABLED: 'true',
    GATEHOUSE_STDIO_BUBBLEWRAP: `${idle.dataDir}/bwrap`,
    GATEHOUSE_STDIO_COMMANDS: `${idle.dataDir}/node`,
  });
  for (const name of ['data directory', 'database', 'redis', 'storage', 'sandbox', 'programs'])
    expect(said[name]).toMatch(/^failed/);
  expect(said.variables).toMatch(/warning: .*PROXY_PROT.*\nfailed: GATEHOUSE_API_PORT/);
  expect(said['api port']).toMatch(/^warning: Not checked/);
  expect(said['proxy port']).toMatch(/^ok/);
  expect(JSON.stringify(said)).not.toContain('hunter2');
});

test('a stranger on a port fails, and so does a server that never answers', async () => {
  const stranger = createServer((_, response) => response.end('hi'));
  // It stays silent to whoever speaks no HTTP.
  stranger.on('clientError', () => undefined);
  const sockets = [];
  stranger.on('connection', (socket) => sockets.push(socket));
  await once(stranger.listen(0, '127.0.0.1'), 'listening');
  const { port } = stranger.address();
  const [taken, silent] = [
    await check({ GATEHOUSE_API_PORT: String(port) }),
    await check({ DATABASE_URL: `postgresql://me@127.0.0.1:${port}/db` }, 200),
  ];
  stranger.close();
  for (const socket of sockets) socket.destroy();
  expect(taken['api port']).toMatch(/^failed: Another program/);
  expect(silent.database).toMatch(/^failed: No answer within 0.2 s/);
});

test('Redis must not evict, and the sandbox starts a process', async () => {
  const said = await check({
    REDIS_URL: redis.url,
    MCP_STDIO_SERVERS_ENABLED: 'true',
    GATEHOUSE_STDIO_NETWORK: 'true',
  });
  expect(said.sandbox).toContain('with a guarded network');
  for (const name of ['redis', 'eviction', 'sandbox', 'programs'])
    expect(said[name]).toMatch(/^ok/);
  const client = new Redis(redis.url);
  await client.config('SET', 'maxmemory-policy', 'allkeys-lru', 'maxmemory', '100mb');
  expect(await client.dbsize().finally(() => client.disconnect())).toBe(0);
  expect((await check({ REDIS_URL: redis.url })).eviction).toMatch(/^failed/);
});

test.each([
  ['nobody', 'gatehouse', /^Correct the user and the password/],
  ['owner', 'gatehuose', /^Correct the database's name/],
])('a server that refuses %s at %s is not said to be down', async (user, name, fix) => {
  const { findings } = await checkDatabase(postgres.url(user, name));
  expect(findings).toMatchObject([{ status: 'failed', fix: expect.stringMatching(fix) }]);
});

test('nor is one that refuses a password, or gets none', async () => {
  await asSuperuser("CREATE ROLE guarded LOGIN PASSWORD 'right'");
  const [{ hba_file: file }] = await asSuperuser('SHOW hba_file');
  writeFileSync(file, `host all guarded 127.0.0.1/32 scram-sha-256\n${readFileSync(file, 'utf8')}`);
  await asSuperuser('SELECT pg_reload_conf()');
  for (const user of ['guarded:wrong', 'guarded']) {
    const at = url.replace('//owner', `//${user}`);
    const fix = await eventually(async () => {
      const [first] = (await checkDatabase(at)).findings;
      return first.fix;
    });
    expect(fix).toMatch(/^Correct the user and the password/);
  }
});

test("PostgreSQL's migrations, role and keys", async () => {
  await asSuperuser('CREATE ROLE guest LOGIN');
  expect((await onPostgres({ DATABASE_URL: postgres.url('guest', 'gatehouse') })).role).toMatch(
    /^failed/,
  );
  expect((await onPostgres()).migrations).toMatch(/^warning: Pending/);

  await migrate(url);
  await asSuperuser('INSERT INTO installation VALUES (1, $1)', [checkOf(key)]);
  const id = randomUUID();
  await asSuperuser(
    "INSERT INTO tenants (id, slug, name, version, created_at) VALUES ($1, 'acme', 'Acme', 1, now())",
    [id],
  );
  const database = await Database.connect(url);
  await database
    .forTenant(id, (tx) => Keyring.create(tx, { current: key }))
    .finally(() => database.close());
  const healthy = await onPostgres();
  expect(Object.values(healthy).join()).not.toMatch(/failed|warning/);
  expect(healthy['tenant keys']).toContain('every tenant (1)');
  const masterKey = async (variables) => (await onPostgres(variables))['master key'];
  const both = {
    GATEHOUSE_MASTER_KEY: otherKey,
    GATEHOUSE_PREVIOUS_MASTER_KEY: key.toString('base64'),
  };
  expect(await masterKey({ GATEHOUSE_MASTER_KEY: undefined })).toMatch(/^failed: There is none/);
  expect(await masterKey({ GATEHOUSE_MASTER_KEY: otherKey })).toMatch(/^failed: .* not the key/);
  expect(await masterKey(both)).toMatch(/^warning: .* previous key/);

  await asSuperuser("UPDATE tenant_keys SET wrapped = 'damaged' WHERE purpose = 'audit'");
  expect((await onPostgres())['tenant keys']).toMatch(/^failed: .*acme/);

  await asSuperuser('UPDATE installation SET previous_key_check = $1', [
    checkOf(Buffer.from(otherKey, 'base64')),
  ]);
  expect(await masterKey({})).toMatch(/^failed: A rotation/);
  expect(await masterKey(both)).toMatch(/^warning: A rotation/);

  await asSuperuser('REVOKE USAGE ON SCHEMA public FROM PUBLIC');
  expect((await onPostgres()).role).toMatch(/^failed: .*cannot use the schema public/);

  await asSuperuser(`ALTER ROLE gatehouse_app BYPASSRLS; ALTER DATABASE gatehouse SET default_transaction_read_only = on;
    INSERT INTO migrations (timestamp, name) VALUES (1, 'Newer')`);
  const said = await onPostgres();
  for (const name of ['database', 'migrations', 'role']) expect(said[name]).toMatch(/^failed/);
});

test('the embedded database is opened without a change to it', async () => {
  const cluster = `${embedded.dataDir}/database`;
  mkdirSync(cluster);
  const template = `${ROOT}/dist/libs/database/src/embedded/${path.basename(TEMPLATE_FILE)}`;
  execFileSync('tar', ['-xzf', template, '-C', cluster], { stdio: 'ignore' });
  writeFileSync(`${embedded.dataDir}/master.key`, otherKey);
  const changed = () => statSync(`${cluster}/global/pg_control`).mtimeMs;
  const before = changed();
  chmodSync(`${embedded.dataDir}/master.key`, 0o644);
  const doctor = embedded.run(['doctor', '--json', '--timeout', '90s']);
  expect(await doctor.ended).toBe(1);
  const { checks } = JSON.parse(doctor.output);
  expect(checks.filter(({ status }) => status === 'failed')).toMatchObject([{ check: 'key file' }]);
  expect(byCheck(checks).database).toContain('opens');
  expect(changed()).toBe(before);

  rmSync(`${cluster}/PG_VERSION`);
  writeFileSync(`${embedded.dataDir}/master.key`, 'short');
  const damaged = await check(embedded.env);
  for (const name of ['database', 'master key']) expect(damaged[name]).toMatch(/^failed/);
});
