import { eventually } from '../../tools/harness/program.js';
import { Browser } from '../support/browser.js';
import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { problemOf } from '../support/problem.js';
import { StandIn } from '../support/providers/stand-in.js';
import { Entra, Google } from '../support/providers/vendors.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { ScimClient } from '../support/scim.js';

const deployment = useDeployment();
const connectCompany = useCompanyLogin(deployment);
const started = [];
afterEach(() => started.splice(0).forEach((provider) => provider.stop()));

const GROUPS = { security: { memberRole: 'admin', roles: ['admin'] } };
const MANY = ['security', ...Array.from({ length: 200 }, (_, index) => `group-${index}`)];

async function connect(provider, settings = {}) {
  started.push(await provider.start());
  const tenant = await deployment.signUp();
  const configure = (more = {}) =>
    tenant.api('PUT', '/login-provider', {
      issuer: provider.issuer,
      ...provider.client,
      ...settings,
      ...more,
    });
  await configure();
  const signIn = async (sub) => {
    const browser = new Browser([provider.origin, new URL(tenant.url).origin]);
    browser.cookies.set('who', { origin: provider.origin, path: '/', pair: `who=${sub}` });
    const page = await browser.visit(`${tenant.url}/login`);
    return { ...page, session: async () => (await browser.fetch(`${tenant.url}/session`)).status };
  };
  return { tenant, provider, configure, signIn };
}

test('Google signs people in, with a refresh token each time', async () => {
  const { tenant, provider, configure, signIn } = await connect(new Google());
  expect((await signIn('ada')).text).toContain('You are signed in');
  const scopes = ['openid', 'email', 'offline_access'];
  const saved = await configure({ issuer: `${provider.issuer}/`, scopes });
  expect(saved.issuer).toBe(provider.issuer);
  expect((await signIn('ada')).text).toContain('You are signed in');
  expect(await tenant.events({ type: 'login.succeeded' })).toMatchObject([
    { refreshable: true },
    { refreshable: true },
  ]);
});

test.each([Google, StandIn])('any secret works at %p, and a wrong one is named', async (Kind) => {
  const { provider, configure, signIn } = await connect(new Kind());
  for (const clientSecret of ['a+b/c==', '100%25: sure', "~!*'() &"]) {
    provider.client.clientSecret = clientSecret;
    await configure();
    expect([clientSecret, (await signIn('ada')).status]).toEqual([clientSecret, 200]);
  }
  await configure({ clientSecret: 'an+other' });
  expect((await signIn('ada')).text).toContain('client id and secret');
});

test('a secret is tried as it is after any 401', async () => {
  const google = new Google();
  google.client.clientSecret = 'a+b';
  google.refuse = () => ({ status: 401, body: { error: 'unauthorized' } });
  const { signIn } = await connect(google);
  expect((await signIn('ada')).status).toBe(200);
});

test("a provider's quirks loosen no check of its ID token", async () => {
  const { provider, signIn } = await connect(new Google());
  for (const claims of [{ iss: `${provider.issuer}/` }, { aud: 'another' }, { nonce: 'another' }]) {
    provider.claims.ada = claims;
    expect((await signIn('ada')).text).toContain('login_answer_invalid');
  }
});

test('past 200 groups, Entra ID costs nobody their membership, and the cause is given', async () => {
  const settings = { groups: GROUPS, recheckEvery: '3s' };
  const { tenant, provider, configure, signIn } = await connect(new Entra(), settings);
  const members = async () => (await tenant.api('GET', '/members')).items;
  provider.claims.sam = { groups: MANY.slice(0, 200) };
  const { session } = await signIn('sam');
  const before = await members();
  expect(before).toContainEqual(expect.objectContaining({ role: 'admin', managed: true }));

  provider.claims.sam = { groups: MANY };
  expect(await signIn('sam')).toMatchObject({
    status: 403,
    text: expect.stringMatching(/more than 200.*login_groups_left_out/s),
  });
  await eventually(async () => (await session()) === 401);
  expect(await tenant.events({ type: 'login.ended' })).toMatchObject([
    { cause: expect.stringContaining('left out') },
  ]);
  expect(await members()).toEqual(before);

  const scim = await ScimClient.of(tenant);
  await scim.addGroup('canteen', [await scim.addUser('sam@example.com')]);
  expect((await signIn('sam')).text).toContain('login_groups_left_out');
  expect(await members()).toEqual(before);

  await configure({ groups: {}, defaultRoles: ['user'] });
  expect((await signIn('sam')).status).toBe(200);
});

test("a trusted issuer's token whose roles were left out is refused with the cause", async () => {
  const { tenant } = await deployment.connect();
  const provider = await new Entra().start();
  started.push(provider);
  const trust = { issuer: provider.issuer, audience: provider.client.clientId };
  const { id } = await tenant.api('POST', '/issuers', trust);
  const tokenWith = (claims) => {
    provider.claims.sam = claims;
    return provider.idToken({ sub: 'sam' });
  };
  const call = async (token) =>
    codeOf(await new RawAgent(`${tenant.proxyUrl}/mock`, token).call('read'));
  const overfull = tokenWith({ groups: MANY, roles: ['admin'] });
  expect(await call(overfull)).toBe('ok');

  await tenant.api('PATCH', `/issuers/${id}`, { rolesClaim: 'groups' });
  await eventually(async () => (await call(overfull)) === 'token_roles_left_out');
  expect(await call(tokenWith({ groups: ['admin'] }))).toBe('ok');
});

test('signing out works while the provider is down, and still needs the CSRF token', async () => {
  const { tenant, company } = await connectCompany({ recheckEvery: '3s' });
  const { browser, request, statusOf } = await company.signIn('sam', { groups: ['security'] });
  const kept = new Map(browser.cookies);
  company.isDown = true;
  await eventually(async () => (await statusOf('/agents')) === 503);
  expect(await problemOf(request('DELETE', '/session', undefined, {}))).toBe('403 csrf_failed');
  expect((await request('DELETE', '/session')).status).toBe(204);
  company.isDown = false;
  browser.cookies = kept;
  expect(await statusOf('/agents')).toBe(401);
  expect(await tenant.events({ type: 'login.signed_out' })).toHaveLength(1);
});
