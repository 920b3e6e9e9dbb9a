import { eventually } from '../../tools/harness/program.js';
import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { problemOf } from '../support/problem.js';

const deployment = useDeployment();
const connect = useCompanyLogin(deployment);

test('a group makes a member, whose cookie needs its CSRF token to change anything', async () => {
  const { tenant, company } = await connect();
  const { browser, page, session, request, statusOf } = await company.signIn('sam', {
    groups: ['security', 'finance'],
  });
  expect(page.text).toContain('You are signed in');
  expect(session.member).toMatchObject({
    email: 'sam@example.com',
    role: 'admin',
    loginGroups: ['payments'],
    managed: true,
  });
  expect([...browser.cookies.values()].find(({ pair }) => pair.includes('.session=')).line).toMatch(
    /HttpOnly; SameSite=Lax/,
  );

  const agent = { name: 'a', roles: [] };
  for (const headers of [{}, { 'x-csrf-token': 'guess' }])
    expect(await problemOf(request('POST', '/agents', agent, headers))).toBe('403 csrf_failed');
  expect((await request('POST', '/agents', agent)).status).toBe(201);
  expect(await problemOf(request('PUT', '/login-provider', company.settings))).toBe(
    '403 forbidden',
  );
  expect(await tenant.events({ type: 'login.succeeded' })).toMatchObject([
    { subject: 'sam', actor: session.person.id },
  ]);

  const kept = new Map(browser.cookies);
  expect((await request('DELETE', '/session')).status).toBe(204);
  browser.cookies = kept;
  expect(await statusOf('/agents')).toBe(401);
});

test('an address links an account only if the provider vouches for it, and only once', async () => {
  const { company } = await connect();
  const owner = { email: 'Owner@Example.com' };
  for (const email_verified of [false, undefined]) {
    const { session, statusOf } = await company.signIn('mallory', {
      ...owner,
      email_verified,
      groups: ['security'],
    });
    expect([session.member, await statusOf('/agents')]).toEqual([null, 403]);
  }
  expect((await company.signIn('olive', owner)).session.member).toMatchObject({
    role: 'owner',
    managed: false,
  });
  expect(
    (await company.signIn('successor', { ...owner, groups: ['security'] })).session.member,
  ).toBeNull();
  expect(
    (await company.signIn('olive', { email: 'renamed@example.com' })).session.member.role,
  ).toBe('owner');

  await company.configure({ trustEmail: true });
  const member = async (sub, email_verified) =>
    (await company.signIn(sub, { email_verified, groups: ['finance'] })).session.member;
  expect([await member('a', undefined), await member('b', false)]).toMatchObject([
    { role: 'approver' },
    null,
  ]);
});

test('a new mapping binds the next request, and removing the provider ends every login', async () => {
  const { tenant, company } = await connect();
  const [sam, olive] = [
    await company.signIn('sam', { groups: ['security'] }),
    await company.signIn('owner'),
  ];
  await company.configure({ groups: { security: { memberRole: 'approver' } } });
  expect([await sam.statusOf('/agents'), await sam.statusOf('/approvals')]).toEqual([403, 200]);
  await tenant.api('DELETE', '/login-provider');
  expect([await sam.statusOf('/approvals'), await olive.statusOf('/approvals')]).toEqual([
    401, 401,
  ]);
  expect((await tenant.api('GET', '/members')).items).toMatchObject([
    { role: 'owner', personId: null },
  ]);
});

test('the provider is asked again, once however many requests race, and its answer counts', async () => {
  const { company } = await connect({ recheckEvery: '6s' });
  const { statusOf } = await company.signIn('sam', { groups: ['security'] });
  await eventually(async () => {
    expect(await Promise.all([1, 2, 3, 4, 5].map(() => statusOf('/agents')))).toEqual(
      Array(5).fill(200),
    );
    return company.refreshes;
  });
  company.accounts.get('sam').groups = [];
  await eventually(async () => (await statusOf('/agents')) === 403);
  company.accounts.delete('sam');
  await eventually(async () => (await statusOf('/agents')) === 401);
});

test("a provider that is down lets nobody new in and says so, and an owner's key still works", async () => {
  const { tenant, company, failure } = await connect({ recheckEvery: '3s' });
  const { statusOf } = await company.signIn('sam', { groups: ['security'] });
  company.isDown = true;
  await eventually(async () => (await statusOf('/agents')) === 503);
  expect((await company.signIn('new')).page).toMatchObject({
    status: 503,
    text: expect.stringContaining('identity provider'),
  });
  expect((await failure('provider_unavailable')).cause).toContain('503');
  await tenant.api('GET', '/agents');
  company.isDown = false;
  expect(await statusOf('/agents')).toBe(200);
});

test('a provider that fails halfway costs nobody their login or their membership', async () => {
  const { company } = await connect({ recheckEvery: '3s' });
  const { statusOf } = await company.signIn('sam', { groups: ['security'] });
  for (const [path, status] of [
    ['/me', 403],
    ['/token', 404],
  ]) {
    company.failing = { [path]: status };
    await eventually(async () => (await statusOf('/agents')) === 503);
  }
  company.failing = {};
  expect(await statusOf('/agents')).toBe(200);
});

test("an admin gets no key that outlasts a group, an owner's rights, or a person's identity", async () => {
  const { tenant, company } = await connect();
  const { session, request } = await company.signIn('sam', { groups: ['security'] });
  expect(await problemOf(request('POST', '/api-keys', { memberId: session.member.id }))).toBe(
    '409 conflict',
  );
  const namesake = { issuer: company.issuer, audience: 'a' };
  expect(
    await problemOf(request('POST', '/issuers', { ...namesake, secret: 's'.repeat(32) })),
  ).toBe('409 conflict');
  expect((await request('POST', '/issuers', namesake)).status).toBe(201);

  const kept = await (
    await request('POST', '/members', { email: 'b@example.com', role: 'auditor' })
  ).json();
  await tenant.api('PATCH', `/members/${kept.id}`, { role: 'owner' });
  expect((await tenant.request('GET', '/agents', undefined, kept.apiKey)).status).toBe(401);
});

test('without a refresh token, a login ends when the provider should be asked again', async () => {
  const { company } = await connect(
    { recheckEvery: '4s' },
    { configuration: { issueRefreshToken: () => false } },
  );
  const { statusOf, session } = await company.signIn('sam', { groups: ['security'] });
  expect(session.member.role).toBe('admin');
  await eventually(async () => (await statusOf('/agents')) === 401);
});

test('a wrong state, issuer, nonce or claim is refused, and the admin sees both values', async () => {
  const { tenant, company, failure } = await connect({ requiredClaims: { hd: 'example.com' } });
  async function tamper(at, name, value) {
    const browser = company.browserOf('ada', { hd: 'example.com' });
    const { location } = await browser.visit(`${tenant.url}/login`, undefined, at);
    const before = location.searchParams.get(name);
    location.searchParams.set(name, value);
    expect((await browser.visit(location)).status).toBe(400);
    expect((await browser.fetch(`${tenant.url}/session`)).status).toBe(401);
    return { expected: [before], received: value };
  }
  const state = await tamper(/callback/, 'state', 'other');
  expect(await failure('login_state_mismatch')).toMatchObject(state);
  const issuer = await tamper(/callback/, 'iss', 'https://other.example');
  expect(await failure('login_answer_invalid', 'iss')).toMatchObject(issuer);
  const nonce = await tamper(/^\/auth$/, 'nonce', 'other');
  expect(await failure('login_answer_invalid', 'nonce')).toMatchObject(nonce);

  expect((await company.signIn('eve', { hd: 'example.org' })).page.status).toBe(403);
  expect(await failure('login_claim_mismatch')).toMatchObject({
    expected: ['example.com'],
    received: 'example.org',
  });
  const away = await company
    .browserOf('ada')
    .visit(`${tenant.url}/login?returnTo=//other.example/`);
  expect([away.status, away.location]).toEqual([400, undefined]);
});

test('settings that cannot work are refused, and the secret is never shown', async () => {
  const { tenant, company } = await connect();
  const attempt = async (changes) =>
    (
      await (
        await tenant.request('PUT', '/login-provider', { ...company.settings, ...changes })
      ).json()
    ).detail;
  const respelt = company.issuer.replace('http', 'HTTP');
  expect(await attempt({ issuer: respelt })).toContain(
    `calls itself ${company.issuer}, so give exactly that, and not ${respelt}`,
  );
  expect(await attempt({ issuer: 'http://login.example.com' })).toContain('https');
  expect(await attempt({ recheckEvery: '16m' })).toContain('15m');
  expect(await attempt({ parameters: { redirect_uri: 'x' } })).toContain('must not replace');
  expect(await attempt({ groups: { a: { memberRole: 'owner' } } })).toContain('must be admin');
  const shown = JSON.stringify([await tenant.api('GET', '/login-provider'), await tenant.events()]);
  expect(shown).not.toContain(company.settings.clientSecret);
  await company.configure({ clientSecret: undefined });
  expect((await company.signIn('ada')).page.status).toBe(200);
});

test('a rule with login: oidc counts only votes made through company login, and never the caller', async () => {
  const policy = {
    allow: [{}],
    approve: [{ approvers: { groups: ['payments'], login: 'oidc' }, hold: '0s' }],
  };
  const { tenant, company, client } = await connect({}, { policy });
  const [fay, fred] = [
    await company.signIn('fay', { groups: ['finance'] }),
    await company.signIn('fred', { groups: ['finance'] }),
  ];
  const tokens = await client.authorize(fred.browser);
  expect(await client.call(tokens)).toBe('approval_pending');
  const vote = `/approvals/${(await tenant.api('GET', '/approvals')).items[0].id}/approve`;

  const { apiKey } = await tenant.api('POST', '/members', {
    email: 'puppet@example.com',
    role: 'approver',
    groups: ['payments'],
  });
  expect(await problemOf(tenant.request('POST', vote, {}, apiKey))).toBe('403 login_required');
  expect(await problemOf(fred.request('POST', vote))).toBe('403 own_call');
  expect(await (await fay.request('POST', vote)).json()).toMatchObject({
    status: 'approved',
    votes: [{ byLogin: true }],
  });
  expect(await client.call(tokens)).toBe('ok');
});
