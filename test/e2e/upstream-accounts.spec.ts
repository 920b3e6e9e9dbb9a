import { createLocalJWKSet, jwtVerify } from 'jose';
import { text as readText } from 'node:stream/consumers';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { firstText } from '../support/masking.js';
import { text } from '../support/mock-server.js';
import { codeOf, decisionOf, StatelessAgent, textOf } from '../support/raw-agent.js';
import { MACHINE, useProtectedServer } from '../support/upstream-provider.js';

const deployment = useDeployment();
const protect = useProtectedServer(deployment);

const lastToken = ({ calls }) => calls.at(-1).headers.authorization.slice('Bearer '.length);
const eventOf = (tenant, type) => eventually(async () => (await tenant.events({ type }))[0]);
const revoked = (upstream, token) =>
  eventually(async () => ((await upstream.find(token)) ? undefined : true));

/** Sam, an admin, has linked an account and so pinned the tools. Ada has not. */
async function withPeople() {
  const setup = await protect();
  const [sam, ada] = [await setup.person('sam', ['security']), await setup.person('ada')];
  expect((await sam.link()).text).toContain('is linked');
  return { ...setup, sam, ada };
}

test("two people call one server, and it sees each one's own token and no other", async () => {
  const { tenant, notes, upstream, added, sam, ada } = await withPeople();
  expect([added.tools, added.warnings]).toEqual([[], [expect.stringContaining('has linked')]]);
  const combined = new StatelessAgent(tenant.proxyUrl, ada.token);
  expect(await combined.toolNames()).toEqual(expect.arrayContaining(['mock__read', 'notes__read']));
  for (const agent of [combined, ada.agent])
    expect((await agent.request('prompts/list')).result.prompts).toEqual([]);
  const refusal = await ada.call();
  expect([codeOf(refusal), notes.calls]).toEqual(['account_not_linked', []]);
  expect(textOf(refusal)).toContain(decisionOf(refusal).link);

  const page = await ada.browser.visit(decisionOf(refusal).link);
  expect(page.text).toMatch(/notes, at 127.*ada@example.com/s);
  await ada.browser.submit(page, {});
  expect([textOf(await ada.call()), textOf(await sam.call())]).toEqual([
    'ada-at-notes',
    'sam-at-notes',
  ]);
  expect(firstText(await ada.call({ echo: true }))).toBe('MASKED');
  expect((await upstream.find(lastToken(notes))).aud).toBe(notes.url);
  for (const { token } of [ada, sam]) expect(JSON.stringify(notes.requests)).not.toContain(token);
  expect(await tenant.events({ type: 'account.linked' })).toHaveLength(2);
  expect(JSON.stringify(await tenant.events())).not.toContain(lastToken(notes));
});

test('a link works for its own person only, and plants no account', async () => {
  const { tenant, upstream, failure, added, sam, ada } = await withPeople();
  expect((await sam.browser.visit(await ada.ownLink())).status).toBe(403);
  const page = await ada.browser.visit(await ada.ownLink());
  expect((await ada.browser.submit(page, { csrf: 'wrong' })).status).toBe(403);

  const callbackOf = async ({ browser }) => {
    const [, csrf] = /name="csrf" value="([^"]*)"/.exec(
      (await browser.visit(added.auth.linkUrl)).text,
    );
    const init = { method: 'POST', body: new URLSearchParams({ csrf }) };
    return (await browser.visit(added.auth.linkUrl, init, /callback/)).location;
  };
  const [sams, adas] = [await callbackOf(sam), await callbackOf(ada)];
  expect((await ada.browser.visit(sams)).status).toBe(400);
  expect(await failure('login_state_mismatch')).toMatchObject({
    expected: [adas.searchParams.get('state')],
    received: sams.searchParams.get('state'),
  });
  adas.searchParams.set('iss', 'https://other.example');
  expect((await ada.browser.visit(adas)).status).toBe(400);
  expect(await failure('login_answer_invalid', 'iss')).toMatchObject({
    expected: [upstream.issuer],
    received: 'https://other.example',
  });
  expect((await tenant.api('GET', '/accounts')).items).toHaveLength(1);
});

test('a 401 is renewed once, an outage keeps the link, and an ended grant asks for a new one', async () => {
  const { tenant, notes, upstream, sam } = await withPeople();
  const dropToken = async () => (await upstream.find(lastToken(notes))).destroy();
  await sam.call();
  await dropToken();
  expect([codeOf(await sam.call()), upstream.refreshes]).toEqual(['ok', 1]);

  await dropToken();
  upstream.isDown = true;
  expect(codeOf(await sam.call())).toBe('account_unavailable');
  expect((await eventOf(tenant, 'account.failed')).cause).toContain('503');
  upstream.isDown = false;
  expect(codeOf(await sam.call())).toBe('ok');

  const { grantId } = await upstream.find(lastToken(notes));
  await (await upstream.provider.Grant.find(grantId)).destroy();
  await dropToken();
  expect(codeOf(await sam.call())).toBe('account_not_linked');
  expect((await tenant.api('GET', '/accounts')).items).toMatchObject([{ status: 'expired' }]);
  await sam.link();
  expect(codeOf(await sam.call())).toBe('ok');
});

test("unlinking and offboarding end a person's and their agent's accounts, at the provider too", async () => {
  const { tenant, notes, upstream, sam, ada } = await withPeople();
  const owner = (await tenant.api('GET', '/members')).items.find(({ role }) => role === 'admin');
  const { apiKey } = await tenant.api('POST', '/agents', {
    name: 'bot',
    roles: [],
    owner: owner.id,
  });
  const bot = new StatelessAgent(`${tenant.proxyUrl}/notes`, apiKey);
  const { link } = decisionOf(await bot.call('read'));
  expect((await ada.browser.visit(link)).status).toBe(403);
  await sam.link(link);
  expect(textOf(await bot.call('read'))).toBe('sam-at-notes');
  const botsToken = lastToken(notes);

  const adasId = async () =>
    (await tenant.api('GET', '/accounts?server=notes')).items.find(
      ({ caller }) => caller.name === 'ada',
    ).id;
  const unlinkAs = async ({ browser }) =>
    browser.submit(await browser.visit(`${tenant.url}/my-accounts`), { unlink: await adasId() });
  const asAdmin = async (of) => of.request('DELETE', `/accounts/${await adasId()}`);
  for (const unlink of [() => unlinkAs(ada), () => asAdmin(tenant)]) {
    await ada.link();
    expect((await unlinkAs(sam)).status).toBe(404);
    expect((await asAdmin(await deployment.signUp())).status).toBe(404);
    expect(codeOf(await ada.call())).toBe('ok');
    await unlink();
    expect(codeOf(await ada.call())).toBe('account_not_linked');
    await revoked(upstream, lastToken(notes));
  }

  const { linkedAccounts } = await tenant.api('POST', '/people/offboard', { email: owner.email });
  expect([linkedAccounts, (await tenant.api('GET', '/accounts')).items]).toEqual([['notes'], []]);
  await revoked(upstream, botsToken);
  expect(await tenant.events({ type: 'account.unlinked' })).toHaveLength(4);
});

test('tokens do not follow a server to a new address', async () => {
  const { tenant, upstream, sam } = await withPeople();
  await tenant.api('PATCH', '/servers/notes', { auth: { type: 'personal' }, headers: { a: 'b' } });
  expect(codeOf(await sam.call())).toBe('ok');
  const moved = await deployment.mockServer(upstream.protecting());
  await tenant.api('PATCH', '/servers/notes', { url: moved.url, auth: { type: 'personal' } });
  expect(codeOf(await sam.call())).toBe('account_not_linked');
  expect(moved.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('client credentials give all callers one token, and a new secret is tried before it is saved', async () => {
  const auth = { type: 'client_credentials', ...MACHINE };
  const { tenant, notes, upstream, added, person } = await protect(auth);
  const [ada, bob] = [await person('ada'), await person('bob')];
  expect((await Promise.all([ada.call(), bob.call()])).map(codeOf)).toEqual(['ok', 'ok']);
  expect(new Set(notes.calls.map(({ headers }) => headers.authorization)).size).toBe(1);

  const edit = async (body) => (await tenant.request('PATCH', '/servers/notes', body)).json();
  const rotation = { auth: { ...auth, clientSecret: 'the-second-secret-of-the-machine' } };
  expect((await edit(rotation)).detail).toContain('invalid_client');
  (await upstream.provider.Client.find('machine')).clientSecret = rotation.auth.clientSecret;
  await edit(rotation);
  await (await upstream.find(lastToken(notes))).destroy();
  expect(codeOf(await ada.call())).toBe('ok');
  expect((await eventOf(tenant, 'server.credential_rotated')).credentials).toEqual([
    'auth.clientSecret',
  ]);
  expect(JSON.stringify([added, await tenant.events()])).not.toContain('secret-of-the-machine');

  const elsewhere = { ...auth, clientSecret: undefined, tokenEndpoint: notes.url };
  expect((await edit({ auth: elsewhere })).code).toBe('auth_set_up_failed');
  const issuer = upstream.issuer.replace('http', 'HTTP');
  expect((await edit({ auth: { ...auth, issuer } })).detail).toContain(
    `is ${upstream.issuer}, where ${issuer} was expected`,
  );
});

test("token exchange sends the company's token to the company only, and a signed one elsewhere", async () => {
  const auth = { type: 'token_exchange', ...MACHINE };
  const { tenant, company, notes, upstream, person } = await protect(auth);
  const ada = await person('ada');
  expect(codeOf(await ada.call())).toBe('ok');
  const { subject } = upstream.subjectTokens.find(({ given }) => given === lastToken(notes));
  const keys = createLocalJWKSet(await (await fetch(`${tenant.url}/oauth/jwks`)).json());
  const { payload } = await jwtVerify(subject, keys, { audience: `${upstream.issuer}/token` });
  expect(payload).toMatchObject({ email: 'ada@example.com', roles: ['user'] });
  expect((await new StatelessAgent(ada.agent.url, subject).call('read')).status).toBe(401);

  // From here on, the company's token endpoint answers with a token that names the subject token's owner.
  company.serve = async (request, response) => {
    const form = new URLSearchParams(await readText(request));
    const found = await company.provider.AccessToken.find(form.get('subject_token') ?? '');
    response.end(JSON.stringify({ access_token: `for-${found?.accountId}`, token_type: 'Bearer' }));
  };
  const open = await deployment.mockServer();
  const tokenEndpoint = `${company.issuer}/token`;
  await tenant.api('PATCH', '/servers/notes', { url: open.url, auth: { ...auth, tokenEndpoint } });
  expect([codeOf(await ada.call()), lastToken(open)]).toEqual(['ok', 'for-ada']);
});

test.each(['initialize', 'tools/call'])(
  'replacing a stored credential fails no call that waits for %s, and the old value stays redacted',
  async (method) => {
    const [before, after] = ['value-before-1234567', 'value-after-7654321'];
    let [isArmed, release] = [false, undefined];
    const { tenant, agent, credential } = await deployment.connect({
      settings: { headers: { 'x-api-key': before } },
      handlers: { 'tools/call': () => text(before) },
      intercept: ({ message }) => {
        if (!isArmed || message?.method !== method) return false;
        isArmed = false;
        return new Promise((resolve) => (release = resolve));
      },
    });
    isArmed = true;
    const running = agent.call('read');
    await eventually(async () => release);
    await tenant.api('PATCH', '/servers/mock', { headers: { 'x-api-key': after } });
    const later = await agent.call('read', { note: before });
    release(false);
    expect([await running, later].map(firstText)).toEqual(['MASKED', 'MASKED']);
    expect(await eventOf(tenant, 'server.credential_rotated')).toMatchObject({
      credentials: ['headers.x-api-key'],
    });
    expect(JSON.stringify(await tenant.events({ caller: credential.id }))).not.toContain(before);
  },
);
