import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { mint } from '../support/mock-provider.js';
import { RawAgent } from '../support/raw-agent.js';

const deployment = useDeployment();
const connect = useCompanyLogin(deployment);

test("after offboarding, each of a person's credentials is refused on the next request", async () => {
  const policy = { allow: [{}], approve: [{ tools: ['mock/write'], hold: '0s' }] };
  const { tenant, company, client, ada } = await connect({}, { policy });
  const email = 'sam@example.com';
  const member = await tenant.api('POST', '/members', { email, role: 'admin' });
  const agent = await tenant.api('POST', '/agents', {
    name: 'helper',
    roles: [],
    owner: member.id,
  });
  const sam = await company.signIn('sam');
  const [tokens, colleagues] = [await client.authorize(sam.browser), await client.authorize(ada)];
  const unredeemed = await client.codeFrom(sam.browser);
  const secret = 's'.repeat(32);
  await tenant.api('POST', '/issuers', { issuer: 'i', audience: 'a', secret });
  const foreign = mint(secret, { iss: 'i', aud: 'a', email: 'Sam@example.com' });
  const callers = [tokens, { access_token: foreign }, { access_token: agent.apiKey }];
  const outcomes = async (tool) => Promise.all(callers.map((caller) => client.call(caller, tool)));
  const statuses = async () => [
    await sam.statusOf('/agents'),
    (await tenant.request('GET', '/agents', undefined, member.apiKey)).status,
  ];
  expect([await outcomes('read'), await outcomes('write'), await statuses()]).toEqual([
    Array(3).fill('ok'),
    Array(3).fill('approval_pending'),
    [200, 200],
  ]);
  const stream = await (
    await new RawAgent(tenant.proxyUrl, tokens.access_token).initialize()
  ).listen();

  const revoked = await tenant.api('POST', '/people/offboard', { email: 'SAM@example.com' });
  expect(await outcomes('read')).toEqual(['token_revoked', 'token_revoked', 'caller_suspended']);
  expect(await statuses()).toEqual([401, 401]);
  expect([(await client.refresh(tokens)).error, (await client.redeem(unredeemed)).error]).toEqual(
    Array(2).fill('invalid_grant'),
  );
  expect((await company.signIn('sam', { email: 'alias@example.com' })).page.text).toContain(
    'offboarded',
  );
  expect(await client.call(colleagues)).toBe('ok');
  await stream.done;

  expect(revoked).toMatchObject({
    email,
    member: member.id,
    apiKeys: [member.keyId],
    agents: [agent.id],
    grants: 2,
    logins: [expect.any(String)],
  });
  const voided = (await tenant.api('GET', '/approvals?status=void')).items.map(({ id }) => id);
  expect([voided.length, revoked.approvals.toSorted()]).toEqual([3, voided.sort()]);
  expect(await tenant.events({ type: 'person.offboarded' })).toMatchObject([revoked]);

  await tenant.api('POST', '/people/reinstate', { email });
  expect((await company.signIn('sam')).session).toMatchObject({ person: { email }, member: null });
  expect(await outcomes('read')).toEqual(['token_revoked', 'token_revoked', 'caller_suspended']);
});

test('the agents of someone whom the provider had already removed are suspended too', async () => {
  const { tenant, company } = await connect();
  const { member } = (await company.signIn('sam', { groups: ['security'] })).session;
  const agent = await tenant.api('POST', '/agents', {
    name: 'helper',
    roles: [],
    owner: member.id,
  });
  await company.signIn('sam', { groups: [] });
  expect(await tenant.api('POST', '/people/offboard', { email: member.email })).toMatchObject({
    member: null,
    agents: [agent.id],
  });
  expect((await tenant.api('GET', '/people')).items).toMatchObject([
    { offboarded: true, suspended: false },
  ]);
  expect((await tenant.api('GET', '/people/offboarded')).items).toMatchObject([
    { email: member.email },
  ]);
});

test('only an owner offboards an owner, and never the last one', async () => {
  const { tenant } = await connect();
  const { apiKey } = await tenant.api('POST', '/members', {
    email: 'admin@example.com',
    role: 'admin',
  });
  const offboard = async (key?) =>
    (
      await (
        await tenant.request('POST', '/people/offboard', { email: 'owner@example.com' }, key)
      ).json()
    ).code;
  expect([await offboard(apiKey), await offboard()]).toEqual(['forbidden', 'last_owner']);
  expect(await tenant.events({ type: 'person.offboarded' })).toEqual([]);
});
