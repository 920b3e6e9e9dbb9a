import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { ScimClient } from '../support/scim.js';

const deployment = useDeployment(undefined, 'redis');
const connect = useCompanyLogin(deployment);

const versionOf = async ({ id }) =>
  (await deployment.asSuperuser('SELECT version FROM tenants WHERE id = $1', [id]))[0].version;

test('a first sync and first logins make no proxy reload, and a change of roles does', async () => {
  const policy = { allow: [{ roles: ['user'] }] };
  const { tenant, company, client, ada } = await connect({}, { policy });
  const scim = await ScimClient.of(tenant);
  await client.authorize(ada);
  await client.authorize(company.browserOf('kim'));
  const before = await versionOf(tenant);
  const names = ['ada', 'sam', 'lee'];
  const users = await Promise.all(names.map((name) => scim.addUser(`${name}@example.com`)));
  await scim.addUser('gone@example.com', { active: false });
  const staff = await scim.addGroup('staff', users);
  await scim.addGroup('unmapped', [await scim.addUser('kim@example.com')]);
  const sam = await client.authorize(company.browserOf('sam'));
  expect([await client.call(sam), await versionOf(tenant)]).toEqual(['ok', before]);

  await scim.leave(staff, users[1]);
  expect(await client.call(sam)).toBe('tool_not_allowed');
  await scim.set(users[1], { active: false });
  expect(await client.call(sam)).toBe('token_revoked');
});

test('a group of 12,000 arrives in one request, and the chain names each member', async () => {
  const tenant = await deployment.signUp();
  const scim = await ScimClient.of(tenant);
  const users = await deployment.asSuperuser(
    `INSERT INTO scim_users SELECT $1, gen_random_uuid(), now(), now(), n, 'u' || n, NULL, NULL, '{}', true,
       jsonb_build_object('userName', 'u' || n) FROM generate_series(1, 12000) n RETURNING id`,
    [tenant.id],
  );
  const ids = users.map(({ id }) => id).sort();
  const members = ids.map((value) => ({ value, display: `${value}@example.com` }));
  const group = await scim.add('/Groups', { displayName: 'everyone', members });
  expect(await scim.membersOf(group)).toEqual(ids);
  const events = await tenant.events({ type: 'scim_group.members_changed' });
  expect(events.flatMap(({ addedUsers }) => addedUsers).sort()).toEqual(ids);
  expect(await scim.get('/Users', { startIndex: 10_001, count: 5000 })).toMatchObject({
    totalResults: 12_000,
    itemsPerPage: 1000,
  });
});

test('a group makes, changes and removes more members than one statement holds', async () => {
  const { tenant } = await connect();
  const scim = await ScimClient.of(tenant);
  const users = await deployment.asSuperuser(
    `INSERT INTO scim_users SELECT $1, gen_random_uuid(), now(), now(), n, n || '@example.com', NULL, NULL,
       '{}', true, jsonb_build_object('userName', n || '@example.com')
     FROM generate_series(1, 1200) n RETURNING id`,
    [tenant.id],
  );
  const ids = users.map(({ id }) => id);
  const managed = () =>
    deployment.asSuperuser(
      'SELECT role, count(*)::int FROM members WHERE tenant_id = $1 AND managed GROUP BY 1 ORDER BY 1',
      [tenant.id],
    );
  const finance = await scim.addGroup('finance', ids);
  await scim.addGroup('security', ids.slice(100));
  expect(await managed()).toEqual([
    { role: 'admin', count: 1100 },
    { role: 'approver', count: 100 },
  ]);
  await scim.send('DELETE', `/Groups/${finance}`);
  expect(await managed()).toEqual([{ role: 'admin', count: 1100 }]);
  const countOf = async (kind) =>
    (await tenant.events({ type: `member.${kind}` })).filter(({ actor }) => actor === scim.id)
      .length;
  expect(await Promise.all(['created', 'updated', 'removed'].map(countOf))).toEqual([
    1200, 2200, 100,
  ]);
});
