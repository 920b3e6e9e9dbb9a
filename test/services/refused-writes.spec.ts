import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, POSTGRES_USER, sql } from '../../tools/harness/postgres.js';
import { eventually, freePort, ROOT, temporaryFolder } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { embeddedUrlIn } from '../support/embedded-url.js';
import { MockServer } from '../support/mock-server.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { smallDisk } from '../support/small-disk.js';
import { GENEROUS_POLICY, numbersAllowed, numbersSeenBy, readiness } from './helpers.js';

const FULL = /disk is full/;
const READ_ONLY = /is read-only/;

let gatehouse, server, tenant, agent, apiKey, probed;
let next = 0;

async function signUp() {
  server = await MockServer.start();
  tenant = await Tenant.signUp(gatehouse.apiUrl);
  await tenant.api('POST', '/servers', { name: 'mock', url: server.url });
  await tenant.api('PUT', '/policy', GENEROUS_POLICY);
  ({ apiKey } = await tenant.addAgent('user'));
  await connect();
}

async function connect() {
  agent = await new RawAgent(`${tenant.proxyUrl}/mock`, apiKey).initialize();
  expect(codeOf(await call())).toBe('ok');
}

const call = () => agent.call('write', { n: next++, text: randomBytes(1500).toString('hex') });
const addAgent = () => tenant.request('POST', '/agents', { name: `a${next++}`, roles: ['user'] });

const untilReadiness = (status) =>
  Promise.all(probed.map((url) => eventually(async () => (await readiness(url)) === status)));

/** A full disk refuses a write only once the pages that it already has are used up. */
async function firstThatFails(attempt, succeeded) {
  for (let tries = 0; tries < 500; tries++) {
    const answer = await attempt();
    if (!succeeded(answer)) return answer;
  }
  throw new Error('Every attempt succeeded.');
}

async function expectRefusals(cause) {
  await untilReadiness(503);
  for (const url of [gatehouse.apiUrl, gatehouse.proxyUrl]) {
    expect(await (await fetch(`${url}/readyz`)).text()).toMatch(cause);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
  }
  const refusal = await firstThatFails(call, (answer) => codeOf(answer) === 'ok');
  expect(codeOf(refusal)).toBe('audit_unavailable');
  expect(JSON.stringify(refusal)).toMatch(cause);

  const problem = await firstThatFails(addAgent, ({ ok }) => ok);
  expect(problem.status).toBe(503);
  expect(await problem.json()).toMatchObject({
    code: 'database_unavailable',
    detail: expect.stringMatching(cause),
  });
  expect([200, 503]).toContain((await tenant.request('GET', '/agents')).status);
}

async function expectDoctorToFind(cause) {
  const output = await gatehouse.run('doctor').fails();
  expect(output).toMatch(new RegExp(`^failed +database .*${cause.source}`, 'm'));
}

async function expectRecovery() {
  await untilReadiness(200);
  // Enough at once to meet every pooled connection.
  const answers = await Promise.all(Array.from({ length: 15 }, addAgent));
  expect(answers.map(({ status }) => status)).toEqual(Array(15).fill(201));
  for (let round = 0; round < 5; round++) expect(codeOf(await call())).toBe('ok');
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  const recorded = new Set(await numbersAllowed(tenant));
  expect(numbersSeenBy(server).filter((n) => !recorded.has(n))).toEqual([]);
  expect(await tenant.events({ type: 'auth.failed' })).toEqual([]);
}

describe('the embedded database', () => {
  let disk, tmp, program;

  beforeAll(async () => {
    [disk, tmp] = [await smallDisk(200), temporaryFolder()];
    gatehouse = await Gatehouse.prepare({ GATEHOUSE_DATA_DIR: disk.folder, TMPDIR: tmp });
    probed = [gatehouse.apiUrl, gatehouse.proxyUrl];
  });

  afterAll(async () => {
    await Promise.all([gatehouse.destroy(), server?.stop()]);
    await disk.destroy();
    rmSync(tmp, { recursive: true });
  });

  it('makes its first start once a full disk has room', async () => {
    await disk.fill();
    program = await gatehouse.run('start').ready(FULL);
    await untilReadiness(503);
    await disk.free();
    await program.ready(/is ready/, 90_000);
    await signUp();
  });

  it('says that the disk is full when a table cannot grow, and recovers', async () => {
    await disk.fill();
    await expectRefusals(FULL);
    await expectDoctorToFind(FULL);
    await disk.free();
    await expectRecovery();
  });

  it('says so too when its write-ahead log cannot grow, and recovers', async () => {
    await disk.fill();
    const logged = program.output.length;
    // Takes up more than the log's spare segments hold.
    await expect(
      sql(
        embeddedUrlIn(tmp),
        `SELECT pg_logical_emit_message(true, 'test', repeat('x', 1000000)) FROM generate_series(1, 100)`,
      ),
    ).rejects.toMatchObject({ code: '53100' });
    await expectRefusals(FULL);
    expect(program.output.slice(logged)).toMatch(FULL);
    await disk.free();
    await expectRecovery();
  });

  it('fails a statement that PGlite would leave unanswered or empty, and recovers', async () => {
    // It overflows the stack of the WebAssembly engine, of which PostgreSQL knows nothing.
    const nested = `SELECT (repeat('[', $1) || repeat(']', $1))::jsonb`;
    await expect(sql(embeddedUrlIn(tmp), nested, [200_000])).rejects.toMatchObject({
      code: '57P03',
      message: expect.stringMatching(/stack/),
    });
    await expectRecovery();
  });

  it('reopens after it has died while clients were connecting', async () => {
    const attempt = (text) => sql(embeddedUrlIn(tmp), text).catch(() => undefined);
    // While it works, its process takes no new client.
    const dying = attempt(`SELECT pg_sleep(2); SELECT repeat('[', 200000)::jsonb`);
    await sleep(1000);
    for (const text of ['SELECT 1', 'SELECT 2']) void attempt(text);
    expect(await dying).toBeUndefined();
    await expectRecovery();
  });

  it('waits for room at a start, and can be stopped meanwhile', async () => {
    await program.stop('SIGKILL');
    await disk.fill();
    const waiting = await gatehouse.run('start').ready(FULL);
    await expectRefusals(FULL);
    await expectDoctorToFind(FULL);
    expect(await waiting.stop('SIGINT')).toBe(0);

    program = await gatehouse.run('start').ready(FULL);
    await disk.free();
    await program.ready(/is ready/, 90_000);
    await connect();
    await expectRecovery();
    await program.stop();
  });

  it('outlives a log file on the same full disk', async () => {
    const file = path.join(disk.root, 'gatehouse.log');
    const log = openSync(file, 'a');
    const child = spawn(process.execPath, [path.join(ROOT, 'bin/gatehouse.js'), 'start'], {
      env: gatehouse.env,
      stdio: ['ignore', log, log],
    });
    const ended = once(child, 'exit');
    try {
      await eventually(() => readFileSync(file, 'utf8').includes('is ready'), 90_000);
      await connect();
      // With no page to its name, the file cannot take another line.
      writeFileSync(file, '');
      await disk.fill();
      await expectRefusals(FULL);
      await disk.free();
      await expectRecovery();
    } finally {
      child.kill();
      closeSync(log);
    }
    expect(await ended).toEqual([0, null]);
  });
});

describe('PostgreSQL', () => {
  let disk, storage, postgres, programs;

  async function startApart() {
    const workerPort = String(await freePort());
    programs = await Promise.all([
      gatehouse.start('api'),
      gatehouse.start('proxy'),
      gatehouse.start('worker', { GATEHOUSE_METRICS_PORT: workerPort }),
    ]);
    probed = [gatehouse.apiUrl, gatehouse.proxyUrl, `http://127.0.0.1:${workerPort}`];
  }

  beforeAll(async () => {
    disk = await smallDisk(200, POSTGRES_USER);
    postgres = await Postgres.create(disk.folder);
    storage = await smallDisk(4);
    gatehouse = await Gatehouse.prepare({
      DATABASE_URL: await postgres.addManagedDatabase(),
      GATEHOUSE_STORAGE_URL: `file://${storage.folder}`,
    });
    await gatehouse.run('migrate').succeeds();
    await startApart();
    await signUp();
  });

  afterAll(async () => {
    await Promise.all([gatehouse.destroy(), server.stop()]);
    await postgres.stop('SIGQUIT');
    await Promise.all([disk.destroy(), storage.destroy()]);
  });

  const asSuperuser = (text) => sql(postgres.url(), text);
  const endConnections = () =>
    asSuperuser(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'owner'`);

  async function alterSystem(change) {
    await asSuperuser(`ALTER SYSTEM ${change}`);
    await asSuperuser('SELECT pg_reload_conf()');
  }

  async function makeDatabaseReadOnly() {
    await asSuperuser('ALTER DATABASE gatehouse SET default_transaction_read_only = on');
    await endConnections();
  }
  const makeDatabaseWritable = () => asSuperuser('ALTER DATABASE gatehouse RESET ALL');

  it.each([
    ['has a full disk', FULL, () => disk.fill(), () => disk.free()],
    [
      'is made read-only under its connections',
      READ_ONLY,
      () => alterSystem('SET default_transaction_read_only = on'),
      () => alterSystem('RESET ALL'),
    ],
    [
      'gives out connections that stay read-only',
      READ_ONLY,
      makeDatabaseReadOnly,
      makeDatabaseWritable,
    ],
    [
      'comes back as a standby',
      READ_ONLY,
      async () => {
        await sql(postgres.url(), `COPY (SELECT) TO '${postgres.folder}/standby.signal'`);
        await postgres.stop();
        await postgres.start();
      },
      () => asSuperuser('SELECT pg_promote()'),
    ],
  ])('gives the cause when it %s, and recovers', async (_, cause, spoil, mend) => {
    await spoil();
    try {
      await expectRefusals(cause);
      for (const program of programs) await eventually(() => cause.test(program.output));
      await expectDoctorToFind(cause);
      const reads = Array.from({ length: 15 }, () => tenant.request('GET', '/agents'));
      expect((await Promise.all(reads)).map(({ status }) => status)).toEqual(Array(15).fill(200));
    } finally {
      await mend();
    }
    await expectRecovery();
  });

  it('makes a scheduled report that fell due while the storage was full', async () => {
    await storage.fill();
    await tenant.api('POST', '/report-schedules', { format: 'csv', frequency: 'daily' });
    await sql(
      postgres.url('postgres', 'gatehouse'),
      `UPDATE report_schedules SET period_end = period_end - interval '2 days'`,
    );
    await eventually(() => /"queue":"report".*ENOSPC/.test(gatehouse.output));
    await storage.free();
    const statuses = await eventually(async () => {
      const found = (await tenant.api('GET', '/reports')).items.map(({ status }) => status);
      return !found.includes('running') && found;
    });
    expect(new Set(statuses)).toEqual(new Set(['ready']));
  });

  it('writes no more for many probes than for a few', async () => {
    const files = async () =>
      (await asSuperuser('SELECT sum(temp_files)::int AS n FROM pg_stat_database'))[0].n;
    const [before, began] = [await files(), performance.now()];
    for (let probe = 0; probe < 200; probe++) expect(await readiness(gatehouse.apiUrl)).toBe(200);
    const seconds = (performance.now() - began) / 1000;
    // A connection reports its figures when it ends.
    await Promise.all(programs.map((program) => program.stop()));
    const written = (await eventually(async () => (await files()) > before && files())) - before;
    expect(written).toBeLessThan(15 + seconds);
  });

  it('starts while it is read-only, and serves once it is not', async () => {
    await gatehouse.stop();
    await makeDatabaseReadOnly();
    await gatehouse.start();
    probed = [gatehouse.apiUrl, gatehouse.proxyUrl];
    await untilReadiness(503);
    await makeDatabaseWritable();
    await untilReadiness(200);
    await connect();
    await expectRecovery();
  });
});
