import { randomUUID } from 'node:crypto';
import { eventually } from '../../tools/harness/program.js';
import { Browser } from '../support/browser.js';
import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { mint } from '../support/mock-provider.js';
import { text } from '../support/mock-server.js';
import { OauthClient } from '../support/oauth-client.js';
import { operate } from '../support/operator.js';
import { Entra } from '../support/providers/vendors.js';
import { StatelessAgent, textOf } from '../support/raw-agent.js';
import { atWork, ScimClient } from '../support/scim.js';
import { useProtectedServer } from '../support/upstream-provider.js';

const deployment = useDeployment();
const connectCompany = useCompanyLogin(deployment);
const protect = useProtectedServer(deployment);

const SECRET = 's'.repeat(32);
const nextSecond = () => Math.floor(Date.now() / 1000) + 1;
const BY_ROLE = { allow: [{ roles: ['user'] }] };

async function connect(options = {}) {
  const setup = await connectCompany({}, options);
  return { ...setup, scim: await ScimClient.of(setup.tenant) };
}

function start({ apiKey }, line) {
  const { gatehouse } = deployment;
  const variables = { GATEHOUSE_API_URL: gatehouse.apiUrl, GATEHOUSE_API_KEY: apiKey };
  return gatehouse.run(line.split(' '), variables);
}

const run = (tenant, line) => start(tenant, line).succeeds();

const membersOf = async (tenant) =>
  (await tenant.api('GET', '/members')).items.filter(({ role }) => role !== 'owner');
const barredAt = async (tenant) =>
  (await tenant.api('GET', '/people/offboarded')).items.map(({ email }) => email);

test.each([
  ['deactivating', (scim, id) => scim.set(id, { active: 'False' })],
  ['deleting', (scim, id) => scim.send('DELETE', `/Users/${id}`)],
])("%s a user ends all of a person's access", async (_how, end) => {
  const onCall = ({ params }) => (params.name === 'write' ? new Promise(() => {}) : text('done'));
  const { tenant, company, client, server, scim, ada } = await connect({
    policy: { allow: [{}] },
    handlers: { 'tools/call': onCall },
  });
  const member = await tenant.api('POST', '/members', { email: 'sam@example.com', role: 'admin' });
  const agent = await tenant.api('POST', '/agents', { name: 'a', roles: [], owner: member.id });
  await tenant.api('POST', '/issuers', { issuer: 'i', audience: 'a', secret: SECRET });
  const sam = await company.signIn('sam');
  const [tokens, colleagues] = [await client.authorize(sam.browser), await client.authorize(ada)];
  const id = await scim.addUser('SV@example.com', {
    externalId: '00u7',
    ...atWork('Sam@Example.com'),
  });
  const foreign = [{ email: 'sam@example.com' }, { upn: 'sv@example.com' }, { sub: '00u7' }].map(
    (claims) => ({ access_token: mint(SECRET, { iss: 'i', aud: 'a', ...claims }) }),
  );
  const callers = [tokens, ...foreign, { access_token: agent.apiKey }];
  const outcomes = async () => [
    ...(await Promise.all(callers.map((caller) => client.call(caller)))),
    await sam.statusOf('/agents'),
    (await tenant.request('GET', '/agents', undefined, member.apiKey)).status,
  ];
  expect(await outcomes()).toEqual([...Array(5).fill('ok'), 200, 200]);
  const running = new StatelessAgent(`${tenant.proxyUrl}/mock`, tokens.access_token).call('write');
  await eventually(() => server.calls.length === 6);

  expect((await end(scim, id)).http).toBeLessThan(300);
  const refused = [...Array(4).fill('token_revoked'), 'caller_suspended', 401, 401];
  expect(await outcomes()).toEqual(refused);
  expect(textOf(await running)).toContain('cancelled this call while it ran');
  expect((await client.refresh(tokens)).error).toBe('invalid_grant');
  expect((await company.signIn('sam')).page.text).toContain('login_offboarded');
  expect(await client.call(colleagues)).toBe('ok');
  expect(await tenant.events({ type: 'person.offboarded' })).toMatchObject([
    { email: 'sam@example.com', apiKeys: [member.keyId], by: { id: scim.id } },
  ]);
  const { id: actor } = sam.session.person;
  const failures = await eventually(async () => {
    const events = await tenant.events({ type: 'auth.failed' });
    return events.some(({ code }) => code === 'login_offboarded') && events;
  });
  const by = expect.objectContaining({ email: 'sam@example.com' });
  for (const named of [
    { code: 'token_revoked', actor, by },
    { code: 'login_offboarded', actor, by },
    { code: 'token_revoked', by: expect.objectContaining({ issuer: 'i', subject: '00u7' }) },
  ])
    expect(failures).toContainEqual(expect.objectContaining(named));

  if ((await scim.set(id, { active: true })).http === 404) await scim.addUser('sam@example.com');
  expect((await company.signIn('sam')).session).toMatchObject({ person: {}, member: null });
  expect(await outcomes()).toEqual(refused);
  const fresh = mint(SECRET, { iss: 'i', aud: 'a', email: 'sam@example.com', iat: nextSecond() });
  expect(await client.call({ access_token: fresh })).toBe('ok');
});

test("without company login, a trusted issuer's tokens end by any name, and the old ones for good", async () => {
  const { tenant } = await deployment.connect({ policy: { allow: [{}] } });
  const [scim, client] = [await ScimClient.of(tenant), new OauthClient(tenant)];
  const call = (claims) =>
    client.call({ access_token: mint(SECRET, { iss: 'i', aud: 'a', ...claims }) });
  const calls = (list, iat) => Promise.all(list.map((claims) => call({ ...claims, iat })));
  const before = nextSecond() - 60;
  const id = await scim.addUser('SVik', { externalId: '00uA', active: false });
  await tenant.api('POST', '/issuers', { issuer: 'i', audience: 'a', secret: SECRET });
  const byId = [{ sub: '00uA' }, { oid: '00uA' }, { uid: '00uA' }];
  const theirs = [...byId, { sub: 'svik' }, { preferred_username: 'SVik' }];
  expect(await calls(theirs, nextSecond())).toEqual(Array(5).fill('token_revoked'));
  expect(await calls([{ sub: '00ua' }, { preferred_username: '00uA' }], before)).toEqual([
    'ok',
    'ok',
  ]);

  await scim.send('DELETE', `/Users/${id}`);
  await scim.addUser('sberg', { externalId: '00uA' });
  expect(await calls(theirs, before)).toEqual(Array(5).fill('token_revoked'));
  expect(await calls(byId, nextSecond())).toEqual(Array(3).fill('ok'));
});

test('a token for the API from before a deactivation does not open the next membership', async () => {
  const { tenant, scim } = await connect();
  const [email, audience] = ['sam@example.com', new URL(tenant.url).origin];
  await tenant.api('POST', '/issuers', { issuer: 'i', audience, secret: SECRET, apiAccess: true });
  const claims = { iss: 'i', aud: audience, email, email_verified: true };
  const statusAt = async (iat) =>
    (await tenant.request('GET', '/agents', undefined, mint(SECRET, { ...claims, iat }))).status;
  const [id, before] = [await scim.addUser(email), nextSecond() - 60];
  await scim.addGroup('security', [id]);
  expect(await statusAt(before)).toBe(200);
  await scim.set(id, { active: false });
  await scim.set(id, { active: true });
  expect([await statusAt(before), await statusAt(nextSecond())]).toEqual([401, 200]);
});

test("a deactivated user's linked account is revoked at its provider", async () => {
  const { tenant, upstream, notes, person } = await protect();
  const sam = await person('sam', ['security']);
  await sam.link();
  await sam.call();
  const token = notes.calls.at(-1).headers.authorization.slice('Bearer '.length);
  expect(await upstream.find(token)).toBeTruthy();
  await (await ScimClient.of(tenant)).addUser('sam@example.com', { active: false });
  expect((await tenant.api('GET', '/accounts')).items).toEqual([]);
  await eventually(async () => !(await upstream.find(token)));
});

test("an admin's offboarding and the provider's each need their own undoing", async () => {
  const { tenant, company, scim } = await connect();
  const who = { email: 'sam@example.com' };
  const id = await scim.addUser(who.email);
  const isIn = async () => (await company.signIn('sam')).page.status === 200;
  const reinstate = async () => (await tenant.request('POST', '/people/reinstate', who)).status;

  await scim.set(id, { active: false });
  expect([await reinstate(), await isIn()]).toEqual([409, false]);
  await tenant.api('POST', '/people/offboard', who);
  await scim.set(id, { active: true });
  await scim.addGroup('security', [id]);
  expect([await isIn(), await membersOf(tenant)]).toEqual([false, []]);
  await scim.set(id, { active: false });
  expect([await reinstate(), await isIn()]).toEqual([409, false]);
  await scim.set(id, { active: true });
  expect((await tenant.api('GET', '/provisioning/users')).items).toMatchObject([
    { active: true, offboardedByAdmin: true },
  ]);
  expect([await isIn(), await reinstate(), await isIn()]).toEqual([false, 204, true]);

  await scim.set(id, atWork('s@example.com'));
  await scim.send('DELETE', `/Users/${id}`);
  expect([await isIn(), await reinstate(), await isIn()]).toEqual([false, 204, true]);
});

test('reinstating heeds a deactivation of the same person under another name', async () => {
  const { tenant, company, scim } = await connect();
  const who = { email: 'sam@example.com' };
  const isIn = async () =>
    (await company.signIn('sam', { email_verified: false })).page.status === 200;
  const reinstate = async () => (await tenant.request('POST', '/people/reinstate', who)).status;
  await isIn();
  const id = await scim.addUser('svik', { externalId: 'sam' });
  await tenant.api('POST', '/people/offboard', who);
  expect((await tenant.api('GET', '/provisioning/users')).items[0].offboardedByAdmin).toBe(true);
  await scim.set(id, { active: false });
  expect([await reinstate(), await isIn()]).toEqual([409, false]);
  await scim.send('DELETE', `/Users/${id}`);
  expect([await reinstate(), await isIn()]).toEqual([204, true]);
});

test('a deactivation says whether it matched anyone, and the unmatched are listed', async () => {
  const { tenant, company, scim } = await connect();
  const idOf = async (sub) => (await company.signIn(sub)).session.person.id;
  const [joe, kim, sam] = [await idOf('joe.smith'), await idOf('kim'), await idOf('sam')];
  const js = await scim.addUser('js@example.com', { externalId: 'js' });
  const samsUser = await scim.addUser('sam@example.com');
  const lee = await scim.addUser('lee@example.com');
  for (const id of [js, samsUser]) await scim.set(id, { active: false });
  const events = await tenant.events({ type: 'person.offboarded' });
  expect(events.sort((one, other) => one.seq - other.seq)).toMatchObject([
    { email: 'js@example.com', matched: false, people: [] },
    { email: 'sam@example.com', matched: true, people: [sam] },
  ]);
  expect(await tenant.api('POST', '/people/offboard', { email: 'js@example.com' })).toMatchObject({
    matched: false,
    people: [],
  });

  const twoPages = async (path) => {
    const first = await tenant.api('GET', `${path}limit=1`);
    const second = await tenant.api('GET', `${path}limit=1&cursor=${first.nextCursor}`);
    return [...[...first.items, ...second.items].map(({ id }) => id), second.nextCursor];
  };
  expect(await twoPages('/provisioning/users?unmatched=true&')).toEqual([js, lee, null]);
  expect(await twoPages('/provisioning/unmatched-people?')).toEqual([...[joe, kim].sort(), null]);
  expect(await tenant.api('GET', '/provisioning')).toMatchObject({
    unmatchedUsers: 2,
    unmatchedPeople: 2,
  });
  expect(await run(tenant, 'scim unmatched-people')).toContain('joe.smith@example.com');
});

test('the command line finds a person by address, as a member too', async () => {
  const { tenant, company, client, ada } = await connect({ policy: { allow: [{}] } });
  const sam = await company.signIn('sam', { groups: ['security'] });
  await client.call(await client.authorize(ada));
  await sam.request('POST', '/agents', { name: 'first', roles: [] });
  await client.call(await client.authorize(sam.browser));
  await sam.request('POST', '/agents', { name: 'second', roles: [] });
  const [adas, sams] = await Promise.all([
    run(tenant, 'audit search --caller Ada@example.com'),
    run(tenant, 'audit search --caller sam@example.com --oldest-first'),
  ]);
  expect(adas).toMatch(/tool\.call.*login\.succeeded[^\n]*ada@example.com/s);
  expect(adas).not.toContain('sam');
  expect(sams).toMatch(/login\.succeeded.*first.*tool\.call.*second/s);

  const link = `href="/console/${tenant.slug}"`;
  expect(sam.page.text).toContain(link);
  expect((await company.signIn('ada')).page.text).not.toContain(link);
});

test("tail, approvals, explain and suspend take a person's address", async () => {
  const policy = { allow: [{}], approve: [{ tools: ['mock/write'], hold: '0s' }] };
  const { tenant, company, client, ada } = await connect({ policy });
  const sam = await company.signIn('sam', { groups: ['security'] });
  const [sams, adas] = [await client.authorize(sam.browser), await client.authorize(ada)];
  await sam.request('POST', '/agents', { name: 'first', roles: [] });
  for (const tokens of [sams, adas])
    expect(await client.call(tokens, 'write')).toBe('approval_pending');
  await eventually(async () => (await tenant.events({ type: 'tool.call' })).length === 2);

  const tails = ['--caller sam@example.com -n 100', '-n 1'].map((options) =>
    start(tenant, `audit tail ${options}`),
  );
  try {
    await eventually(() => tails.every(({ output }) => output));
    await sam.request('POST', '/agents', { name: 'second', roles: [] });
    await client.call(sams);
    await company.signIn('kim');
    await tails[0].ready(/second.*mock\/read/s);
    await tails[1].ready(/login\.succeeded +\S+ +kim/);
  } finally {
    await Promise.all(tails.map((tail) => tail.stop()));
  }
  expect(tails[0].output.match(/(agent\.created|tool\.call) .*/g)).toEqual(
    ['first', 'mock/write', 'second', 'mock/read'].map((name) => expect.stringContaining(name)),
  );

  const [approvals, suspended] = await Promise.all([
    run(tenant, 'approvals list --caller Sam@example.com --json'),
    run(tenant, 'agents suspend ada@example.com'),
  ]);
  expect(JSON.parse(approvals)).toMatchObject([{ caller: { email: 'sam@example.com' } }]);
  expect(suspended).toContain('Suspended ada@example.com');
  expect([await client.call(adas), await client.call(sams)]).toEqual(['caller_suspended', 'ok']);
  expect(await run(tenant, 'policy explain mock/read --agent ada@example.com')).toMatch(
    /suspended/,
  );
});

test('the last owner stays, and both the provider and the log say so', async () => {
  const { tenant, scim } = await connect();
  const id = await scim.addUser('Owner@example.com');
  await scim.leave(await scim.addGroup('finance', [id]), id);
  const refusal = { http: 409, detail: expect.stringContaining('is the last owner') };
  expect(await scim.set(id, { active: false })).toMatchObject(refusal);
  expect(await scim.send('DELETE', `/Users/${id}`)).toMatchObject(refusal);
  expect([(await scim.get(`/Users/${id}`)).active, await barredAt(tenant)]).toEqual([true, []]);
  await eventually(async () =>
    (await tenant.events({ type: 'request.refused' })).some(({ code }) => code === 'last_owner'),
  );

  await tenant.api('POST', '/members', { email: 'next@example.com', role: 'owner' });
  expect((await scim.set(id, { active: false })).http).toBe(200);
  expect((await tenant.request('GET', '/members')).status).toBe(401);
});

test('of two owners who are deactivated at once, one stays', async () => {
  const tenant = await deployment.signUp();
  const scim = await ScimClient.of(tenant);
  await tenant.api('POST', '/members', { email: 'next@example.com', role: 'owner' });
  const ids = [await scim.addUser('owner@example.com'), await scim.addUser('next@example.com')];
  const answers = await Promise.all(ids.map((id) => scim.set(id, { active: false })));
  expect(answers.map(({ http }) => http).sort()).toEqual([200, 409]);
});

test("nobody keeps their access by taking the last owner's address", async () => {
  const tenant = await deployment.signUp();
  const scim = await ScimClient.of(tenant);
  const eve = await tenant.api('POST', '/members', { email: 'eve@example.com', role: 'admin' });
  const id = await scim.addUser(eve.email, atWork('owner@example.com'));
  expect((await scim.set(id, { active: false })).http).toBe(200);
  expect((await tenant.request('GET', '/members', undefined, eve.apiKey)).status).toBe(401);
  expect(await barredAt(tenant)).toEqual([eve.email]);
  expect(await tenant.events({ type: 'request.refused' })).toMatchObject([{ code: 'last_owner' }]);

  const owner = await scim.addUser('o123@example.com', atWork('owner@example.com'));
  expect((await scim.set(owner, { active: false })).http).toBe(409);
});

test('a group makes members up to the quota, and the log names who was left out', async () => {
  const { tenant, scim } = await connect();
  await operate(deployment, 'PATCH', `/${tenant.slug}/quotas`, { members: 3 });
  const users = await Promise.all(['a', 'b', 'c'].map((name) => scim.addUser(`${name}@x.test`)));
  await scim.addGroup('finance', users);
  expect(await membersOf(tenant)).toHaveLength(2);
  expect(await tenant.events({ type: 'request.refused' })).toMatchObject([
    { code: 'limit_reached', reason: expect.stringContaining('@x.test was not made a member') },
  ]);
});

test("groups change a caller's roles from the next call, with the token that they have", async () => {
  const { company, client, scim, ada } = await connect({ policy: BY_ROLE });
  const [samId, adaId] = [
    await scim.addUser('sam@example.com'),
    await scim.addUser('ada@example.com'),
  ];
  const sam = await client.authorize(company.browserOf('sam'));
  const byToken = await client.authorize(ada);
  const calls = async () => [await client.call(sam), await client.call(byToken)];
  const [OK, NO] = ['ok', 'tool_not_allowed'];

  const staff = await scim.addGroup('staff');
  expect(await calls()).toEqual([NO, OK]);
  for (const user of [samId, adaId]) await scim.join(staff, user);
  expect(await calls()).toEqual([OK, OK]);
  await scim.leave(staff, adaId);
  expect([await calls(), await client.call(await client.refresh(byToken))]).toEqual([[OK, NO], NO]);
  await company.signIn('ada', { groups: ['staff'] });
  expect(await calls()).toEqual([OK, OK]);

  const later = await client.authorize(company.browserOf('sam'));
  await scim.patch(`/Groups/${staff}`, { op: 'replace', value: { displayName: 'former staff' } });
  expect([await client.call(sam), await client.call(later)]).toEqual([NO, NO]);
  await scim.patch(`/Groups/${staff}`, { op: 'add', path: 'externalId', value: 'staff' });
  expect(await client.call(later)).toBe(OK);
  await scim.send('DELETE', `/Groups/${staff}`);
  expect(await client.call(later)).toBe(NO);
});

test('groups make members and approvers, also of those who have never signed in', async () => {
  const { tenant, company, scim } = await connect();
  await tenant.api('POST', '/members', { email: 'kim@example.com', role: 'admin' });
  const [kim, sam] = [await scim.addUser('kim@example.com'), await scim.addUser('s@example.com')];
  const finance = await scim.addGroup('finance', [kim, sam]);
  await scim.set(sam, { userName: 'sam@example.com' });
  const payments = { loginGroups: ['payments'], personId: null };
  expect(await membersOf(tenant)).toMatchObject([
    { email: 'kim@example.com', role: 'admin', managed: false, ...payments },
    { email: 'sam@example.com', role: 'approver', managed: true, ...payments },
  ]);

  const browser = await company.signIn('sam');
  expect([browser.session.person.groups, await browser.statusOf('/agents')]).toEqual([
    ['finance'],
    403,
  ]);
  const security = await scim.addGroup('security', [sam]);
  expect(await browser.statusOf('/agents')).toBe(200);
  await scim.leave(security, sam);
  await scim.send('PUT', `/Groups/${finance}`, { displayName: 'finance' });
  expect(await membersOf(tenant)).toMatchObject([{ role: 'admin', loginGroups: [] }]);

  await scim.addGroup('audit', [await scim.addUser('lee@example.com')]);
  await company.configure({ groups: { audit: { memberRole: 'auditor' } } });
  expect(await membersOf(tenant)).toMatchObject([
    {},
    { email: 'lee@example.com', role: 'auditor' },
  ]);
  await scim.set(kim, { active: false });
  await tenant.api('DELETE', '/provisioning');
  expect([await membersOf(tenant), await barredAt(tenant)]).toEqual([[], ['kim@example.com']]);
  expect((await scim.get('/Users')).http).toBe(401);
});

test('only an id or a verified address gives groups, and SCIM makes nobody an owner', async () => {
  const { company, scim } = await connect();
  const groupsOf = async (sub, claims) => (await company.signIn(sub, claims)).session.person.groups;
  const id = randomUUID();
  await company.configure({ groups: { [id]: { memberRole: 'admin' } } });
  const kim = await scim.addUser('kim@example.com', { externalId: 'kim' });
  const eve = await scim.addUser('eve', { externalId: 'eve', ...atWork('owner@example.com') });
  await scim.addGroup('staff', [kim, eve]);
  await scim.addGroup(id, [kim], { externalId: 'renamed' });

  expect(await groupsOf('a', { email: 'kim@example.com', email_verified: false })).toEqual([]);
  expect(await groupsOf('b', { email: '\u212Aim@example.com' })).toEqual([]);
  expect(await groupsOf('kim', { email: 'k@example.org' })).toEqual(['staff', 'renamed']);
  expect(await groupsOf('c', { email: 'kim@example.com' })).toEqual([]);
  await scim.addGroup('admins', [eve], { externalId: id });
  expect((await company.signIn('eve', { email_verified: false })).session.member).toBeNull();
});

test('a renamed user is still offboarded, and whoever shares or inherits an address is not', async () => {
  const { tenant, company, scim } = await connect();
  const { apiKey } = await tenant.api('POST', '/members', {
    email: 'kim@example.com',
    role: 'admin',
  });
  const [kim, sam] = [await scim.addUser('kim@example.com'), await scim.addUser('sam@example.com')];
  const second = await scim.addUser('sam-admin@example.com', {
    emails: [...atWork('sam@example.com').emails, { type: 'other', value: 'owner@example.com' }],
  });
  const browser = await company.signIn('sam');
  await scim.set(second, { active: false });
  expect([await browser.statusOf('/session'), await barredAt(tenant)]).toEqual([
    200,
    ['sam-admin@example.com'],
  ]);

  await scim.set(kim, { userName: 'kim.berg@example.com' });
  await scim.set(kim, { active: false });
  expect((await tenant.request('GET', '/members', undefined, apiKey)).status).toBe(401);
  await scim.addUser('kim@example.com');
  expect((await company.signIn('new-kim', { email: 'kim@example.com' })).page.status).toBe(200);

  await scim.set(sam, { userName: 'sam.vik@example.com' });
  await scim.addUser('sam@example.com');
  await scim.set(sam, { active: false });
  expect(await browser.statusOf('/session')).toBe(401);
  expect((await company.signIn('new-sam', { email: 'sam@example.com' })).page.status).toBe(200);
});

test('where Entra ID leaves the groups out, they come from SCIM', async () => {
  const provider = await new Entra().start();
  try {
    const tenant = await deployment.signUp();
    const [oid, group] = [randomUUID(), randomUUID()];
    const groups = { [group]: { memberRole: 'admin' } };
    await tenant.api('PUT', '/login-provider', {
      issuer: provider.issuer,
      ...provider.client,
      groups,
    });
    const unverified = { email: undefined, preferred_username: 'SV@example.com' };
    provider.claims.sam = { oid, groups: Array.from({ length: 201 }, String), ...unverified };
    const browser = new Browser([provider.origin, new URL(tenant.url).origin]);
    browser.cookies.set('who', { origin: provider.origin, path: '/', pair: 'who=sam' });
    const signIn = async () => (await browser.visit(`${tenant.url}/login`)).text;
    const statusOf = async (path) => (await browser.fetch(tenant.url + path)).status;

    expect(await signIn()).toContain('provision the groups with SCIM');
    const scim = await ScimClient.of(tenant);
    expect(await signIn()).toContain('no provisioned user matches');
    const sam = await scim.addUser('sv@example.com', { externalId: oid });
    expect(await signIn()).toMatch(/is in no mapped group.*login_groups_left_out/s);
    await scim.addGroup('Security', [sam], { externalId: group });
    expect([await signIn(), await statusOf('/agents')]).toEqual([
      expect.stringContaining('You are signed in'),
      200,
    ]);

    // By default, Entra ID sends a nickname as externalId. The name that they sign in with still bars them.
    provider.claims.sam = { ...unverified, sub: 'lee', preferred_username: 'Lee@example.com' };
    expect(await signIn()).toContain('You are signed in');
    await scim.addUser('lee@example.com', { externalId: 'lee.nickname', active: false });
    expect([await statusOf('/session'), await signIn()]).toEqual([
      401,
      expect.stringContaining('login_offboarded'),
    ]);
  } finally {
    provider.stop();
  }
});

test("each change is in the chain, and an erasure takes the user's but not the group's", async () => {
  const tenant = await deployment.signUp();
  const scim = await ScimClient.of(tenant);
  const id = await scim.addUser('Maiden.Name@example.com');
  const group = await scim.addGroup('staff', [id]);
  await scim.join(group, id);
  await scim.patch(`/Groups/${group}`, { op: 'replace', value: { displayName: 'crew' } });
  for (let twice = 0; twice < 2; twice++) await scim.set(id, { userName: 'sam@example.com' });
  await scim.set(id, { active: false });
  const ofScim = async () => (await tenant.events()).filter(({ actor }) => actor === scim.id);
  const events = (await ofScim()).sort((one, other) => one.seq - other.seq);
  expect(events).toMatchObject([
    { type: 'scim_user.created', user: { id } },
    { type: 'scim_group.created', group: { name: 'staff' } },
    { type: 'scim_group.members_changed', addedUsers: [id], removedUsers: [] },
    { type: 'scim_group.updated', group: { name: 'crew' }, before: { name: 'staff' } },
    { type: 'scim_user.updated', changed: ['userName'] },
    { type: 'scim_user.updated', changed: ['active'], user: { active: false } },
    { type: 'person.offboarded', reason: 'deactivated by the identity provider' },
  ]);

  const erasure = await tenant.runJob('/erasures', { email: 'sam@example.com', reason: 'asked' });
  expect([erasure.status, (await scim.get(`/Users/${id}`)).http]).toEqual(['done', 404]);
  const left = await ofScim();
  expect(JSON.stringify(left)).not.toMatch(/maiden|sam@/i);
  expect(left.filter(({ erased }) => !erased)).toHaveLength(3);
});
