// Not a test: README.md says how to run it. Jest only loads the mocks that it shares with the tests.
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { Postgres, programPath, sql } from '../../tools/harness/postgres.js';
import { eventually, Program, ROOT, temporaryFolder } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { Clock } from '../support/clock.js';
import { sha256 } from '../support/pack-files.js';
import { fingerprintsOf } from '../support/packs.js';
import { codeOf, StatelessAgent } from '../support/raw-agent.js';
import { packFolder } from './archive.js';
import { tellOfArchive, tellOfShop, tellOfSuspended } from './story.js';

const RELEASE = path.resolve(process.env.RELEASE ?? ROOT);
const { version } = JSON.parse(readFileSync(`${RELEASE}/package.json`, 'utf8'));
const { Gatehouse } = await import(`${RELEASE}/dist/tools/harness/gatehouse.js`);
const { startEmbeddedDatabase } = await import(`${RELEASE}/dist/libs/embedded/src/index.js`);
const OUT = path.join(ROOT, 'test/released', version);

/** What the release answers here is kept, for later versions to answer the same. */
const PATHS = `/members /agents /api-keys /servers /accounts /issuers /login-provider /people
  /people/offboarded /retention /erasures /keys /webhooks /siem-destinations /report-schedules /reports
  /approvals /policy /policy/versions /audit/public-keys /audit/verifications /servers/shop/tools
  /servers/shop/changes /servers/notes/tools /servers/ledger/tools /servers/ledger/stderr`
  .split(/\s+/)
  .concat([1, 2, 3, 4].map((number) => `/policy/versions/${number}`));

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** One installation of the release. `query`, `backUp` and `withDatabase` are for when it is stopped. */
async function siteOn(postgres) {
  const [clock, mount] = [new Clock(), temporaryFolder()];
  chmodSync(mount, 0o755);
  cleanUps.push(() => rmSync(mount, { recursive: true }));
  const gatehouse = await Gatehouse.prepare({
    ...clock.forNode,
    DATABASE_URL: await postgres?.addManagedDatabase(),
    GATEHOUSE_MASTER_KEY: undefined,
    GATEHOUSE_OPERATOR_TOKEN: 'a-throwaway-token-of-the-operator',
    MCP_STDIO_SERVERS_ENABLED: 'true',
    GATEHOUSE_STDIO_MOUNTS: mount,
  });
  cleanUps.push(() => gatehouse.destroy().finally(() => clock.remove()));
  const cluster = `${gatehouse.dataDir}/database`;
  const site = {
    gatehouse,
    clock,
    mount,
    start: () => gatehouse.start(),
    keep: (server) => (cleanUps.push(() => server.stop()), server),
    async withDatabase(work) {
      if (postgres) return work(postgres.url('postgres', 'gatehouse'));
      const database = await startEmbeddedDatabase(gatehouse.dataDir);
      return work(database.url).finally(() => database.stop());
    },
    query: (text) => site.withDatabase((url) => sql(url, text)),
    async backUp() {
      if (!postgres) cpSync(cluster, `${cluster}.backup`, { recursive: true });
      else await sql(postgres.url(), 'CREATE DATABASE backup TEMPLATE gatehouse OWNER owner');
      return async () => {
        if (!postgres) {
          rmSync(cluster, { recursive: true });
          return renameSync(`${cluster}.backup`, cluster);
        }
        await sql(postgres.url(), 'DROP DATABASE gatehouse');
        await sql(postgres.url(), 'ALTER DATABASE backup RENAME TO gatehouse');
      };
    },
  };
  return site;
}

async function describeTenant(tenant, paths) {
  const answers = {};
  for (const path of paths) answers[path] = await tenant.api('GET', path);
  const reports = {};
  for (const { id, status } of (await tenant.api('GET', '/reports')).items)
    if (status !== 'running') {
      const response = await tenant.request('GET', `/reports/${id}/download`);
      reports[id] = sha256(Buffer.from(await response.arrayBuffer()));
    }
  const { id, slug, apiKey } = tenant;
  return { id, slug, apiKey, answers, reports, events: await tenant.events() };
}

/** With no worker, so that what is asked for here is still waiting when the data is opened. */
async function leaveWorkUnfinished(site, url, { tenant, facts }) {
  const { gatehouse } = site;
  const redis = site.keep(await RedisServer.create());
  const variables = {
    DATABASE_URL: gatehouse.env.DATABASE_URL ?? url,
    REDIS_URL: redis.url,
    GATEHOUSE_MASTER_KEY: readFileSync(`${gatehouse.dataDir}/master.key`, 'utf8').trim(),
  };
  await Promise.all(['api', 'proxy'].map((app) => gatehouse.start(app, variables)));
  await tenant.api('POST', '/keys/data/rotate');
  const agent = new StatelessAgent(`${tenant.proxyUrl}/shop`, facts.agents.clerk.apiKey);
  expect(codeOf(await agent.call('query', { sql: "SELECT 'unchained'" }))).toBe('ok');
  const ask = async (path, body?) => `${path}/${(await tenant.api('POST', path, body)).id}`;
  return {
    erasure: await ask('/erasures', { email: 'leaver@example.com', reason: 'request 2' }),
    verification: await ask('/audit/verifications'),
    report: await ask('/reports', { format: 'csv' }),
  };
}

async function pin(name, postgres?) {
  const site = await siteOn(postgres);
  const { gatehouse } = site;
  const archive = await tellOfArchive(site);
  const suspended = await tellOfSuspended(site);
  const shop = await tellOfShop(site);
  await gatehouse.stop();
  await gatehouse.run('rotate-master-key').succeeds();
  await site.query(`INSERT INTO audit_intake (tenant_id, id, key_id, body, mac)
    VALUES ('${shop.tenant.id}', gen_random_uuid(), gen_random_uuid(), 'forged', 'forged')`);

  await site.start();
  await eventually(async () => (await shop.tenant.events({ type: 'audit.intake_rejected' }))[0]);
  const pack = await shop.tenant.download({ format: 'evidence' });
  const fingerprints = await fingerprintsOf(shop.tenant);
  await shop.tenant.verify();
  await gatehouse.stop();

  const pinned = await site.withDatabase(async (url) => {
    const unfinished = await leaveWorkUnfinished(site, url, shop);
    const { agents, webhook } = shop.facts;
    const paths = [
      ...PATHS,
      `/callers/${agents.marked.id}/flow`,
      `/webhooks/${webhook.id}/deliveries`,
    ];
    const tenants = {
      shop: await describeTenant(shop.tenant, paths),
      archive: await describeTenant(archive, ['/retention', '/agents', '/audit/verifications']),
      suspended: { slug: suspended.slug, apiKey: suspended.apiKey },
    };
    await gatehouse.stop();
    const { apiUrl, proxyUrl } = gatehouse;
    return { time: Date.now(), apiUrl, proxyUrl, ...shop.facts, fingerprints, unfinished, tenants };
  });

  mkdirSync(OUT, { recursive: true });
  writeFileSync(`${gatehouse.dataDir}/pinned.json`, JSON.stringify(pinned, null, 1));
  writeFileSync(`${OUT}/${name}-evidence.zip`, pack);
  await packFolder(gatehouse.dataDir, `${OUT}/${name}.zip.br`);
}

test('an embedded data directory', () => pin('embedded'), 600_000);

test('a PostgreSQL dump, and the data directory beside it', async () => {
  const postgres = await Postgres.create();
  cleanUps.push(() => postgres.destroy());
  await pin('postgres', postgres);
  const flags = ['-Fc', '-f', `${OUT}/postgres.dump`, postgres.url('postgres', 'gatehouse')];
  await new Program(programPath('pg_dump'), flags).succeeds();
}, 600_000);
