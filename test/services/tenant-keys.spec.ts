import { randomBytes, randomUUID, X509Certificate } from 'node:crypto';
import pg from 'pg';
import { sealTokens } from '../../libs/upstreams/src/accounts/tokens.js';
import { Tenant } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { sealRequest } from '#libs/retention';
import { SEALED_COLUMNS } from '#libs/key-rotation';
import { sealUrl } from '#libs/exports/webhooks';
import { eventually } from '../../tools/harness/program.js';
import { makeCa } from '../support/certificates.js';
import { useCompanyLogin } from '../support/company-login.js';
import { superuserUrl } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { useHttpsServers } from '../support/https-server.js';
import { withKeeper } from '../support/keeper.js';
import { codeOf, RawAgent, textOf } from '../support/raw-agent.js';
import { age, keysOf, retired, sealedColumnsAt, statesOf } from '../support/rotation.js';

const deployment = useDeployment({}, 'postgres');
const connect = useCompanyLogin(deployment);
const serve = useHttpsServers();
const { asSuperuser } = deployment;
const rotate = (tenant, purpose, body?) => tenant.api('POST', `/keys/${purpose}/rotate`, body);

const keyringOf = (tenant) =>
  withKeeper(deployment, ({ database, masterKey }) =>
    database.forTenant(tenant.id, (tx) => Keyring.load(tx, masterKey)),
  );

/** For each sealed column, the ids of the keys that the tenant's values are under. */
const keysInColumns = (tenant) =>
  Promise.all(
    SEALED_COLUMNS.map(async ({ table, column }) => {
      const rows = await asSuperuser(
        `SELECT DISTINCT encode(substring(${column} FOR 16), 'hex')::uuid AS id FROM ${table}
         WHERE tenant_id = $1 AND ${column} IS NOT NULL`,
        [tenant.id],
      );
      return rows.map(({ id }) => id).join();
    }),
  );

it('knows every sealed column', async () => {
  const names = (places) => places.map(({ table, column }) => `${table}.${column}`).sort();
  expect(names(SEALED_COLUMNS)).toEqual(names(await sealedColumnsAt(superuserUrl(deployment))));
});

it('moves every sealed value to a new data key, and erases the old one after its overlap', async () => {
  const { tenant, server, agent, client, ada } = await connect();
  const tokens = await client.authorize(ada);
  await tenant.api('POST', '/issuers', { issuer: 'x', audience: 'y', secret: 'x'.repeat(32) });
  const webhook = await tenant.api('POST', '/webhooks', { url: 'http://127.0.0.1:9/' });
  await tenant.api('POST', `/webhooks/${webhook.id}/rotate`);
  const [{ id: serverId }] = (await tenant.api('GET', '/servers')).items;
  const keyring = await keyringOf(tenant);
  // More than one batch of them.
  const holders = Array.from({ length: 450 }, () => randomUUID());
  await asSuperuser(
    `INSERT INTO upstream_accounts (tenant_id, id, created_at, server_id, binding, holder_id, sealed_tokens, generation)
     SELECT $1, holder, now(), $2, $2, holder, sealed, 1 FROM unnest($3::uuid[], $4::bytea[]) a (holder, sealed)`,
    [
      ...[tenant.id, serverId, holders],
      holders.map((holderId) => sealTokens(keyring, { serverId, binding: serverId, holderId }, {})),
    ],
  );
  const erasure = randomUUID();
  await asSuperuser(
    `INSERT INTO erasures VALUES ($1, $2, now(), $2, 'asked', $3, 'failed', 0, NULL)`,
    [tenant.id, erasure, sealRequest(keyring, erasure, { ids: [] })],
  );
  await tenant.api('POST', '/siem-destinations', {
    url: 'http://127.0.0.1:9/',
    headers: { authorization: 'a-token' },
  });
  const old = keyring.active('data').id;
  expect(await keysInColumns(tenant)).toEqual(SEALED_COLUMNS.map(() => old));
  await agent.call('read');
  const connections = server.received('initialize').length;

  const { keyId } = await rotate(tenant, 'data');
  await age(deployment, tenant, '59 minutes');
  await eventually(async () => (await keysInColumns(tenant)).every((ids) => ids === keyId));
  await eventually(
    async () =>
      (await asSuperuser('SELECT FROM tenant_keys WHERE id = $1 AND due_at > now()', [old])).length,
  );
  expect(await statesOf(tenant, 'data')).toEqual(['active', 'retiring']);

  await age(deployment, tenant, '10 minutes');
  await retired(tenant, 'data');
  expect((await keyringOf(tenant)).find('data', old)).toBeUndefined();
  expect(codeOf(await agent.call('read'))).toBe('ok');
  expect(server.received('initialize')).toHaveLength(connections);
  expect(await client.call(await client.refresh(tokens))).toBe('ok');
});

it("keeps a server's client key out of answers, events, logs and rows, and through a rotation", async () => {
  const ca = makeCa();
  const demanding = { ...ca.server(), ca: ca.cert, requestCert: true };
  const [tenant, { url }] = await Promise.all([deployment.signUp(), serve(demanding)]);
  const client = ca.intermediate().client();
  const tls = { ca: ca.cert, ...client };
  const added = await tenant.api('POST', '/servers', { name: 'erp', url, tls });
  const fingerprint = new X509Certificate(client.cert).fingerprint256;
  expect(added.tls).toMatchObject({
    ca: [{ subject: 'CN=Test Root CA' }],
    cert: [
      { subject: 'CN=gatehouse', issuer: 'CN=Test Issuing CA', fingerprint },
      { subject: 'CN=Test Issuing CA' },
    ],
  });
  await rotate(tenant, 'data');
  await age(deployment, tenant, '2 hours');
  await retired(tenant, 'data');
  const { apiKey } = await tenant.addAgent('admin');
  const agent = await new RawAgent(added.proxyUrl, apiKey).initialize();
  expect(textOf(await agent.call('whoami'))).toBe('gatehouse');
  const rows = await deployment.asSuperuser(
    `SELECT s::text, encode(sealed_target, 'escape') FROM servers s`,
  );

  await tenant.api('PATCH', '/servers/erp', { tls: ca.client({ name: 'renewed' }) });
  expect(textOf(await agent.call('whoami'))).toBe('renewed');
  const events = await tenant.events();
  const ofType = (wanted) => events.find(({ type }) => type === wanted);
  expect(ofType('server.created').server.tls).toEqual(added.tls);
  expect(ofType('server.credential_rotated').credentials).toEqual(['tls.cert', 'tls.key']);
  const all = JSON.stringify([added, rows, events, deployment.output()]);
  expect(all).not.toContain(client.key.split('\n')[2]);
});

it('keeps a data key while a value needs it, and undoes no write', async () => {
  const tenant = await deployment.signUp();
  const { id } = await tenant.api('POST', '/webhooks', { url: 'http://127.0.0.1:9/first' });
  const stale = await keyringOf(tenant);
  const { keyId } = await rotate(tenant, 'data');

  const writer = new pg.Client(superuserUrl(deployment));
  await writer.connect();
  try {
    await writer.query('BEGIN');
    await writer.query('UPDATE webhooks SET sealed_url = $2 WHERE id = $1', [
      id,
      sealUrl(stale, id, 'http://127.0.0.1:9/second').sealedUrl,
    ]);
    await age(deployment, tenant, '2 hours');
    await eventually(() => /cannot retire yet.*sealed_url/.test(deployment.gatehouse.output));
    await writer.query('COMMIT');
  } finally {
    await writer.end();
  }
  expect(await statesOf(tenant, 'data')).toEqual(['active', 'retiring']);

  await age(deployment, tenant, '1 minute');
  await retired(tenant, 'data');
  const [{ sealed_url }] = await asSuperuser('SELECT sealed_url FROM webhooks WHERE id = $1', [id]);
  const keyring = await keyringOf(tenant);
  expect(keyring.inUse('data')).toMatchObject([{ id: keyId }]);
  expect(keyring.decrypt(sealed_url, `webhook-url/${id}`)).toMatch(/second$/);
});

it("accepts an old token key's tokens until it is retired, in time or at once", async () => {
  const { tenant, client, ada } = await connect();
  const first = await client.authorize(ada);
  await rotate(tenant, 'token');
  const second = await client.refresh(first);
  expect([await client.call(first), await client.call(second)]).toEqual(['ok', 'ok']);
  const [active, old] = await keysOf(tenant, 'token');
  expect(Date.parse(old.retiresAt) - Date.parse(active.createdAt)).toBeGreaterThan(15 * 60_000);

  await age(deployment, tenant, '16 minutes');
  await retired(tenant, 'token');
  expect([await client.call(first), await client.call(second)]).toEqual(['token_revoked', 'ok']);

  await rotate(tenant, 'token');
  const { keyId } = await rotate(tenant, 'token', { retireNow: true });
  expect(await client.call(second)).toBe('token_revoked');
  expect(await client.call(await client.refresh(second))).toBe('ok');
  expect((await (await fetch(`${tenant.url}/oauth/jwks`)).json()).keys).toMatchObject([
    { kid: keyId },
  ]);
});

it('rotates on a schedule, which the new key takes over', async () => {
  const tenant = await deployment.signUp();
  await tenant.api('PUT', '/keys/audit/schedule', { every: '30d' });
  await tenant.api('PUT', '/keys/data/schedule', { every: '1d' });
  await tenant.api('PUT', '/keys/data/schedule', { every: null });
  await age(deployment, tenant, '30 days');
  await eventually(async () => (await keysOf(tenant, 'audit')).length > 1);

  const [active, ...older] = await keysOf(tenant, 'audit');
  expect(Date.parse(active.rotatesAt) - Date.parse(active.createdAt)).toBe(30 * 86_400_000);
  expect(older).toMatchObject([{ state: 'retired', rotateEvery: null }]);
  expect(await statesOf(tenant, 'data')).toEqual(['active']);
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  expect(await tenant.events({ type: 'key.rotated' })).toMatchObject([
    { purpose: 'audit', keyId: active.keyId, trigger: 'schedule' },
  ]);
});

it('has one active key after rotations that race, and refuses what cannot be done', async () => {
  const tenant = await deployment.signUp();
  await Promise.all([1, 2, 3, 4].map(() => rotate(tenant, 'audit')));
  expect(await statesOf(tenant, 'audit')).toEqual(['active', ...Array(4).fill('retired')]);
  expect(await tenant.verify()).toMatchObject({ status: 'intact' });
  const answers = await Promise.all([
    tenant.request('POST', '/keys/constructor/rotate'),
    tenant.request('POST', '/keys/data/rotate', { retireNow: true }),
    tenant.request('PUT', '/keys/data/schedule', { every: '1s' }),
    tenant.request('PUT', '/keys/data/schedule', {}),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([404, 400, 400, 400]);
});

// Last, since the running Gatehouse is not given the new master key.
it('rotates the master key past a damaged tenant, and after a key that is being made', async () => {
  const { gatehouse } = deployment;
  const [damaged, sound] = [await deployment.signUp(), await deployment.signUp()];
  const flip = () =>
    asSuperuser(
      'UPDATE tenant_keys SET wrapped = set_byte(wrapped, 40, get_byte(wrapped, 40) # 1) WHERE tenant_id = $1',
      [damaged.id],
    );
  await flip();
  const current = randomBytes(32);
  const both = {
    GATEHOUSE_MASTER_KEY: current.toString('base64'),
    GATEHOUSE_PREVIOUS_MASTER_KEY: gatehouse.env.GATEHOUSE_MASTER_KEY,
  };
  const late = { id: randomUUID(), slug: 'late', name: 'Late', version: 1, createdAt: new Date() };
  const command = await withKeeper(deployment, ({ database, masterKey }) =>
    database.forTenant(late.id, async (tx) => {
      await tx.manager.insert(Tenant, late);
      await Keyring.create(tx, masterKey);
      const started = gatehouse.run('rotate-master-key', both);
      const waiting = `SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND query LIKE 'UPDATE installation%'`;
      await eventually(async () => (await asSuperuser(waiting)).length > 0);
      return started;
    }),
  );
  expect(await command.ended).toBe(1);
  expect(command.output).toMatch(new RegExp(`unfinished.*\\nTenant ${damaged.id}: .* is damaged`));

  await flip();
  expect(await gatehouse.run('rotate-master-key', both).succeeds()).toContain('run: 1)');
  await withKeeper(deployment, async ({ database }) => {
    for (const { id } of [damaged, sound, late])
      await database.forTenant(id, (tx) => Keyring.load(tx, { current }));
  });
});
