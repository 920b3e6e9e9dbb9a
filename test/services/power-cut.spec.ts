import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { embeddedUrlIn } from '../support/embedded-url.js';
import { MockServer } from '../support/mock-server.js';
import { volatileDisk } from '../support/power-cut.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { GENEROUS_POLICY, numbersAllowed, numbersSeenBy } from './helpers.js';

let disk, gatehouse, server, dataDir;

beforeEach(async () => {
  disk = volatileDisk();
  dataDir = path.join(disk.root, 'not/made/yet');
  gatehouse = await Gatehouse.prepare({ GATEHOUSE_DATA_DIR: dataDir, ...disk.variables });
  server = await MockServer.start();
});

afterEach(async () => {
  await Promise.all([gatehouse.destroy(), server.stop()]);
  disk.destroy();
});

/** Recording each sync makes a start slow. */
const start = (variables?) => gatehouse.run('start', variables).ready(/is ready/, 150_000);

async function signUp() {
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  await tenant.api('POST', '/servers', { name: 'mock', url: server.url });
  await tenant.api('PUT', '/policy', GENEROUS_POLICY);
  const { apiKey } = await tenant.addAgent('user');
  return { tenant, connect: () => new RawAgent(`${tenant.proxyUrl}/mock`, apiKey).initialize() };
}

const checkpointFiles = () =>
  readdirSync(dataDir, { recursive: true }).filter((name) => /^checkpoints.*json$/.test(name));

async function expectEveryCallInTheChain(tenant) {
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  const recorded = new Set(await numbersAllowed(tenant));
  expect(numbersSeenBy(server).filter((n) => !recorded.has(n))).toEqual([]);
}

it('keeps all that a first start acknowledged, and then all that a checkpoint moved out of the log', async () => {
  let program = await start();
  const { tenant, connect } = await signUp();
  const agent = await connect();
  expect(codeOf(await agent.call('write', { n: 0 }))).toBe('ok');
  // A pack waits for a published checkpoint.
  await tenant.download({ format: 'evidence' });
  const published = checkpointFiles();
  expect(published).not.toEqual([]);
  const report = await tenant.runJob('/reports', { format: 'csv' });
  const download = async () =>
    (await tenant.request('GET', `/reports/${report.id}/download`)).text();
  const csv = await download();
  const revoked = await tenant.addAgent('admin');
  await tenant.api('DELETE', `/agents/${revoked.id}`);

  let next = 1;
  const load = Promise.allSettled(
    Array.from({ length: 4 }, async () => {
      while (next < 2000) await agent.call('write', { n: next++ });
    }),
  );
  await eventually(() => server.calls.length > 40);
  await disk.cutPower(program);
  await load;
  expect(checkpointFiles()).toEqual(expect.arrayContaining(published));

  program = await start();
  await expectEveryCallInTheChain(tenant);
  expect(csv).toContain('tool.call');
  expect(await download()).toBe(csv);
  expect(codeOf(await new RawAgent(agent.url, revoked.apiKey).call('write'))).toBe(
    'unauthenticated',
  );

  expect(codeOf(await (await connect()).call('write', { n: -1 }))).toBe('ok');
  const url = embeddedUrlIn(disk.variables.TMPDIR);
  await sql(url, 'CREATE TABLE made_late AS SELECT generate_series(1, 1000) n');
  await sql(url, 'CHECKPOINT');
  await disk.cutPower(program);
  // What a cut leaves of a file whose name reached the disk before its bytes.
  writeFileSync(path.join(dataDir, 'database/postmaster.pid'), '');

  await start();
  await expectEveryCallInTheChain(tenant);
  expect(await sql(embeddedUrlIn(disk.variables.TMPDIR), 'SELECT FROM made_late')).toHaveLength(
    1000,
  );
}, 600_000);

it('keeps a data directory that came to it unsynced, as a copy or an earlier release leaves one', async () => {
  const elsewhere = { GATEHOUSE_DATA_DIR: gatehouse.dataDir, NODE_OPTIONS: '' };
  const earlier = await start(elsewhere);
  const { tenant, connect } = await signUp();
  expect(codeOf(await (await connect()).call('write', { n: 1 }))).toBe('ok');
  await tenant.download({ format: 'evidence' });
  expect(await earlier.stop()).toBe(0);
  cpSync(gatehouse.dataDir, dataDir, { recursive: true });
  const published = checkpointFiles();

  const program = await start();
  expect(codeOf(await (await connect()).call('write', { n: 2 }))).toBe('ok');
  await disk.cutPower(program);
  expect(checkpointFiles()).toEqual(expect.arrayContaining(published));

  await start();
  await expectEveryCallInTheChain(tenant);
}, 600_000);
