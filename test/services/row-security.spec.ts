import { randomUUID } from 'node:crypto';
import { Database } from '#libs/database';
import { withApprovals } from '../support/approvals.js';
import { chained, superuserUrl } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { programOf } from './helpers.js';

const deployment = useDeployment({ GATEHOUSE_LOG_LEVEL: 'debug' }, 'postgres');
const { asSuperuser } = deployment;

const SERVER_SECRET = `server-${randomUUID()}`;
const PASSWORD = `password-${randomUUID()}`;
const WEBHOOK_TOKEN = `webhook-${randomUUID()}`;
const SIEM_TOKEN = `siem-${randomUUID()}`;
const WRONG_KEY = `wrong-${randomUUID()}`;
let ours, theirs, tables, database;

/** A tenant with a row in every table. */
async function busyTenant() {
  const settings = { headers: { authorization: `Bearer ${SERVER_SECRET}` } };
  const policy = { inspect: { alertAt: 1, blockAt: 100 } };
  const connection = await withApprovals(
    deployment,
    { tools: ['mock/erase'] },
    { settings, policy },
  );
  const { tenant, agent, asked, approve } = connection;
  await Promise.all([agent.call('erase'), asked().then(approve)]);
  await agent.call('made-up', { toolDigest: '\0\ud800', alert: true, path: '\\u0000' });
  const args = { note: 'a plain argument', password: PASSWORD, echoed: SERVER_SECRET };
  expect(codeOf(await agent.call('write', args))).toBe('ok');
  expect(codeOf(await agent.call('unknown', args))).toBe('tool_not_allowed');
  expect((await new RawAgent(agent.url, WRONG_KEY).call('write', args)).status).toBe(401);
  await tenant.verify();
  await tenant.export({ format: 'jsonl' });
  await chained(deployment, tenant);
  await connection.tenant.api('POST', '/issuers', {
    issuer: 'x',
    audience: 'y',
    secret: 'x'.repeat(32),
  });
  const url = `${connection.server.url}/${WEBHOOK_TOKEN}`;
  const webhook = await tenant.api('POST', '/webhooks', { url });
  await tenant.api('POST', `/webhooks/${webhook.id}/test`);
  await tenant.api('POST', '/siem-destinations', { url, headers: { authorization: SIEM_TOKEN } });
  await tenant.api('POST', '/report-schedules', { format: 'ocsf', frequency: 'daily' });
  await tenant.api('POST', '/toolsets', { name: 'all', tools: ['*'] });
  await tenant.api('POST', '/connectors', { name: 'office' });
  return { ...connection, webhook };
}

beforeAll(async () => {
  [ours, theirs] = await Promise.all([busyTenant(), busyTenant()]);
  await programOf(deployment.gatehouse, 'start').stop();
  await asSuperuser(`INSERT INTO audit_intake (tenant_id, id, key_id, body, mac)
    SELECT id, id, id, '', '' FROM tenants`);
  await asSuperuser(`INSERT INTO suspended_people SELECT id, id, now() FROM tenants;
    INSERT INTO flow_marks SELECT id, 'a', 'label', 'a', NULL, now() FROM tenants;
    INSERT INTO rate_windows SELECT id, 'a', 3600000, '[]', now() FROM tenants;
    INSERT INTO retention_marks SELECT id, 0, 0 FROM tenants;
    INSERT INTO approvals SELECT id, id, now(), id, id, '', 'used', false, now(), '[]', '{}', '{}' FROM tenants;
    INSERT INTO login_providers SELECT id, 'a', 'a', NULL, '{}', '{}', now() FROM tenants;
    INSERT INTO people SELECT id, id, now(), 'a', 'a', 'a', NULL, false, '{}', now() FROM tenants;
    INSERT INTO logins SELECT id, id, now(), id, NULL, '', now(), NULL, now() FROM tenants;
    INSERT INTO oauth_records SELECT id, 'a', 'a', NULL, NULL, '', NULL, now() FROM tenants;
    INSERT INTO revocations SELECT id, 'a', now() FROM tenants;
    INSERT INTO audit_checkpoints SELECT id, 0, now(), '', '', '', true FROM tenants;
    INSERT INTO erasures SELECT id, id, now(), id, 'a', NULL, 'done', 0, NULL FROM tenants;
    INSERT INTO offboarded SELECT id, 'a', '{}', now() FROM tenants;
    INSERT INTO token_cutoffs SELECT id, 'a', now() FROM tenants;
    INSERT INTO scim_tokens SELECT id, id, now(), NULL, '', NULL FROM tenants;
    INSERT INTO scim_users SELECT id, id, now(), now(), 1, 'a', NULL, NULL, '{}', true, '{}' FROM tenants;
    INSERT INTO scim_groups SELECT id, id, now(), now(), 1, 'a', NULL, 'a' FROM tenants;
    INSERT INTO scim_memberships SELECT id, id, id FROM tenants;
    INSERT INTO approval_votes SELECT id, id, id, 'a', 'approved', false, NULL, now() FROM tenants;
    INSERT INTO tool_changes SELECT tenant_id, id, 'a', '{}', 'a', now() FROM servers;
    INSERT INTO app_views SELECT tenant_id, id, 'ui://a', true, 'a', '[]', 'a', NULL, now() FROM servers;
    INSERT INTO upstream_accounts SELECT tenant_id, id, now(), id, id, id, NULL, NULL, NULL, 0 FROM servers;
    INSERT INTO server_homes SELECT tenant_id, id, now(), id, 'shared', NULL, NULL, NULL, 0, 0, false, now() FROM servers;
    INSERT INTO connector_sockets SELECT tenant_id, id, now(), id, id, 'a', 'a', '{}', 'a', now() FROM connectors;
    INSERT INTO siem_rejected_events SELECT tenant_id, id, 1, 'a', 1, false, now(), now() + '1 hour' FROM siem_destinations;
    INSERT INTO removed_folders SELECT id, id FROM tenants;
    INSERT INTO process_uses SELECT tenant_id, id, 'a', 'a', now() FROM servers;
    INSERT INTO mount_claims SELECT tenant_id, id, now(), id, '/a', '/a', false FROM servers;
    INSERT INTO server_log SELECT tenant_id, id, 1, now(), 'a' FROM servers`);
  tables = await asSuperuser(`
    SELECT c.relname AS name, a.attname AS column, c.relrowsecurity AND c.relforcerowsecurity AS sealed
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relkind IN ('r', 'p') AND (a.attname = 'tenant_id' OR (c.relname, a.attname) = ('tenants', 'id'))`);
  // The strongest role that DATABASE_URL could name.
  database = await Database.connect(superuserUrl(deployment));
});

const asTenant = ({ tenant }, text, values?) =>
  database.forTenant(tenant.id, ({ manager }) => manager.query(text, values));

describe('row-level security', () => {
  afterAll(() => database.close());

  it('is enabled and forced on every table of a tenant', () => {
    expect(tables.length).toBeGreaterThanOrEqual(14);
    expect(tables.filter(({ sealed }) => !sealed)).toEqual([]);
  });

  it('binds the role of the apps, which owns nothing and belongs to no other role', async () => {
    expect(await asTenant(ours, 'SELECT current_user')).toEqual([
      { current_user: 'gatehouse_app' },
    ]);
    expect(
      await asSuperuser(`
        SELECT rolsuper, rolbypassrls, rolcreaterole, rolcanlogin,
          EXISTS (SELECT FROM pg_class WHERE relowner = r.oid) AS owns,
          EXISTS (SELECT FROM pg_auth_members WHERE member = r.oid) AS belongs
        FROM pg_roles r WHERE rolname = 'gatehouse_app'`),
    ).toEqual([
      {
        rolsuper: false,
        rolbypassrls: false,
        rolcreaterole: false,
        rolcanlogin: false,
        owns: false,
        belongs: false,
      },
    ]);
    await expect(
      asTenant(ours, 'SET LOCAL row_security = off; SELECT FROM agents'),
    ).rejects.toThrow(/row-level security/);
    await expect(asTenant(ours, 'ALTER TABLE agents DISABLE ROW LEVEL SECURITY')).rejects.toThrow(
      /must be owner/,
    );
  });

  it("shows only the transaction's tenant", async () => {
    for (const { name, column } of tables) {
      const seen = await asTenant(ours, `SELECT DISTINCT ${column} AS id FROM ${name}`);
      expect({ name, seen }).toEqual({ name, seen: [{ id: ours.tenant.id }] });
    }
  });

  it('shows nothing to a transaction without a tenant', async () => {
    for (const { name } of tables) {
      const seen = await asTenant({ tenant: { id: '' } }, `SELECT FROM ${name}`);
      expect({ name, seen }).toEqual({ name, seen: [] });
    }
  });

  it("refuses to insert another tenant's row", async () => {
    for (const { name } of tables) {
      const [{ row }] = await asTenant(theirs, `SELECT t::text AS row FROM ${name} t LIMIT 1`);
      expect(row).toContain(theirs.tenant.id);
      await expect(
        asTenant(ours, `INSERT INTO ${name} SELECT ($1::${name}).*`, [row]),
      ).rejects.toThrow(`violates row-level security policy for table "${name}"`);
    }
  });

  it("neither changes another tenant's row nor hands one over", async () => {
    const other = [theirs.tenant.id];
    const [, changed] = await asTenant(
      ours,
      `UPDATE agents SET name = '' WHERE tenant_id = $1`,
      other,
    );
    const [, removed] = await asTenant(ours, 'DELETE FROM agents WHERE tenant_id = $1', other);
    expect([changed, removed]).toEqual([0, 0]);
    await expect(asTenant(ours, 'UPDATE agents SET tenant_id = $1', other)).rejects.toThrow(
      /row-level security/,
    );
  });
});

it('keeps keys, stored headers and secret arguments out of every table and the log', async () => {
  const everyTable = await asSuperuser(`
    SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
    WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`);
  let dump = '';
  for (const { name } of everyTable) {
    for (const row of await asSuperuser(`SELECT * FROM ${name}`)) {
      for (const value of Object.values(row))
        dump += Buffer.isBuffer(value) ? value.toString('latin1') : JSON.stringify(value);
    }
  }
  // The arguments are in a bytea column, so this shows that the dump can see into those.
  expect(dump).toContain('a plain argument');
  expect(ours.server.calls[0].headers.authorization).toContain(SERVER_SECRET);

  const { env, output } = deployment.gatehouse;
  const keys = [ours, theirs].flatMap(({ tenant, credential, webhook }) => [
    webhook.secret,
    tenant.apiKey,
    credential.apiKey,
  ]);
  const secrets = [
    ...keys,
    SERVER_SECRET,
    PASSWORD,
    WEBHOOK_TOKEN,
    SIEM_TOKEN,
    WRONG_KEY,
    env.GATEHOUSE_MASTER_KEY,
  ];
  const spellings = secrets.flatMap((secret) => [
    secret.slice(-24),
    ...['hex', 'base64'].map((encoding) => Buffer.from(secret).toString(encoding)),
  ]);
  expect(spellings.filter((text) => dump.includes(text))).toEqual([]);
  expect(spellings.filter((text) => output.includes(text))).toEqual([]);
});

it("waits for the disk at a transaction's end, even where the server would not", async () => {
  await asSuperuser(`CREATE SCHEMA trial; CREATE TABLE trial.rows ();
    GRANT USAGE ON SCHEMA trial TO gatehouse_app; GRANT INSERT ON trial.rows TO gatehouse_app;
    CREATE FUNCTION trial.tell() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN RAISE 'it commits with %', current_setting('synchronous_commit'); END $$;
    CREATE CONSTRAINT TRIGGER tell AFTER INSERT ON trial.rows
      INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION trial.tell()`);
  const own = await Database.connect(superuserUrl(deployment));
  const committing = own.forTenant(ours.tenant.id, ({ manager }) =>
    manager.query('SET LOCAL synchronous_commit = off; INSERT INTO trial.rows DEFAULT VALUES'),
  );
  await expect(committing.finally(() => own.close())).rejects.toThrow('it commits with on');
});
