import { useCompanyLogin } from '../support/company-login.js';
import { useDeployment } from '../support/deployment.js';
import { text } from '../support/mock-server.js';
import { SdkProvider } from '../support/providers/sdk.js';
import { Refusal, StandIn } from '../support/providers/stand-in.js';
import { Atlassian, Entra, Google, Slack, TENANT } from '../support/providers/vendors.js';
import { codeOf, decisionOf, StatelessAgent } from '../support/raw-agent.js';

const deployment = useDeployment();
const connect = useCompanyLogin(deployment);
const started = [];
afterEach(() => started.splice(0).forEach((provider) => provider.stop()));

async function start(provider) {
  started.push(await provider.start());
  return provider;
}

/** A server that takes the provider's tokens. `documents` replaces what it publishes, by path. */
function serverOf(provider, options = {}) {
  const { issuer = provider.issuer, scopes = ['read'], documents } = options;
  return deployment.mockServer({
    handlers: { 'tools/call': () => text('done') },
    intercept({ url, headers, message }, response) {
      const own = `http://${headers.host}/mcp`;
      const usual = {
        resource: options.resource ?? own,
        authorization_servers: [issuer],
        scopes_supported: scopes.map((scope) => scope.replace('{url}', own)),
      };
      const published = documents ?? { '/.well-known/oauth-protected-resource/mcp': usual };
      const document = published[url] ?? 404;
      if (url !== '/mcp')
        return typeof document === 'number'
          ? response.writeHead(document).end()
          : response.end(JSON.stringify(document));
      if (options.needs && message?.method === 'tools/call') {
        const more = `Bearer error="insufficient_scope", scope="${options.needs}"`;
        return response.writeHead(403, { 'www-authenticate': more }).end();
      }
      if (provider.accessTokens.has(headers.authorization?.slice('Bearer '.length))) return false;
      const challenge =
        documents && scopes.length > 0
          ? `Bearer scope="${scopes.join(' ')}"`
          : 'Bearer realm="OAuth"';
      return response.writeHead(401, { 'www-authenticate': challenge }).end();
    },
  });
}

async function protect(provider, options = {}, auth = provider.client) {
  const [{ tenant, company, client }, { url }] = await Promise.all([
    connect({}, { policy: { allow: [{ tools: ['*'] }] } }),
    serverOf(provider, options),
  ]);
  const body = { name: 'notes', url, auth: { type: 'personal', ...auth } };
  const added = await tenant.api('POST', '/servers', body);
  async function person(name) {
    const browser = company.browserOf(name, { groups: ['security'] });
    browser.origins.push(provider.origin);
    browser.cookies.set('upstream', { origin: provider.origin, path: '/', pair: `who=${name}` });
    const { access_token: token } = await client.authorize(browser);
    const agent = new StatelessAgent(`${tenant.proxyUrl}/notes`, token);
    return {
      link: async (at = added.auth.linkUrl) =>
        (await browser.submit(await browser.visit(at), {})).text,
      call: () => agent.call('read'),
      /** With an access token that has just ended, so that it needs the refresh token. */
      async renew() {
        provider.accessTokens.clear();
        return codeOf(await agent.call('read'));
      },
    };
  }
  return { tenant, url, auth: added.auth, person, sam: await person('sam') };
}

async function expectLinks({ link, renew }) {
  expect(await link()).toContain('is linked');
  expect([await renew(), await renew()]).toEqual(['ok', 'ok']);
}

async function expectRelinks(provider, person) {
  provider.refreshTokens.clear();
  expect(await person.renew()).toBe('account_not_linked');
  await expectLinks(person);
}

test('Google: an issuer with a trailing slash, and a refresh token at every link', async () => {
  const google = await start(new Google());
  const { sam, auth, url } = await protect(google, { issuer: `${google.issuer}/` });
  expect(auth.issuer).toBe(google.issuer);
  await expectLinks(sam);
  await expectRelinks(google, sam);
  expect(google.asked).toMatchObject(Array(2).fill({ scope: 'read', resource: url }));
});

test('a provider that is not recognised is asked for consent only when no refresh token came', async () => {
  const unknown = await start(Object.assign(new Google(), { paths: new StandIn().paths }));
  const { sam } = await protect(unknown);
  await expectLinks(sam);
  await expectRelinks(unknown, sam);
  const prompts = () => unknown.asked.splice(0).map(({ prompt }) => prompt);
  expect(prompts()).toEqual([undefined, undefined, 'consent']);

  unknown.grantsOffline = () => false;
  expect(await sam.link()).toContain('is linked');
  expect(prompts()).toEqual([undefined, 'consent']);
});

test('a plain provider needs to list no PKCE for a client with a secret', async () => {
  const plain = await start(new StandIn());
  plain.overrides = { code_challenge_methods_supported: undefined };
  await expectLinks((await protect(plain)).sam);
  expect(plain.asked).toMatchObject([{ scope: 'read', code_challenge_method: 'S256' }]);
});

test('someone who may not consent is linked all the same', async () => {
  const plain = await start(new StandIn());
  const registration = `${plain.origin}/register`;
  plain.overrides = { scopes_supported: ['offline_access'], registration_endpoint: registration };
  const { sam } = await protect(plain, {}, {});
  await expectLinks(sam);
  expect(plain.asked.splice(0).map(({ prompt }) => prompt)).toEqual([undefined]);

  plain.accessTokens.clear();
  plain.refreshTokens.clear();
  plain.grantsOffline = () => false;
  const authorize = plain.authorize.bind(plain);
  plain.authorize = (query, cookie) => {
    if (!query.prompt) return authorize(query, cookie);
    const location = `${query.redirect_uri}?error=access_denied&state=${query.state}`;
    return { status: 302, headers: { location } };
  };
  expect(await sam.link()).toContain('is linked');
  expect(codeOf(await sam.call())).toBe('ok');
});

test('Entra ID: no listed PKCE, no prompt, and the audience in the scopes', async () => {
  const entra = await start(new Entra());
  const issuer = `${entra.origin}/organizations/v2.0`;
  const published = { issuer, resource: 'api://notes', scopes: ['api://notes/read'] };
  const { tenant, sam } = await protect(entra, published);
  await expectLinks(sam);
  expect(entra.asked).toMatchObject([{ scope: 'api://notes/read offline_access' }]);
  entra.grantEnded = new Refusal('interaction_required');
  await expectRelinks(entra, sam);

  const auth = { type: 'client_credentials', ...entra.client };
  const byDomain = `${entra.origin}/example.com/v2.0`;
  const { url } = await serverOf(entra, { issuer: byDomain, scopes: ['{url}/read'] });
  const machine = await tenant.api('POST', '/servers', { name: 'machine', url, auth });
  expect([machine.auth.scopes, machine.tools.length]).toEqual([[`${url}/.default`], 3]);
  expect(machine.auth.issuer).toBe(entra.issuer);
});

test("at Entra ID, only an admin can name another API's scopes", async () => {
  const entra = await start(new Entra());
  const options = { scopes: ['api://notes/read'] };
  const { tenant, sam, url: notes } = await protect(entra, options);
  const add = (url, auth) =>
    tenant.request('POST', '/servers', { name: 'other', url, auth: { ...entra.client, ...auth } });
  for (const [type, scope] of [
    ['personal', 'https://graph.microsoft.com/Mail.Read'],
    ['personal', '00000003-0000-0000-c000-000000000000/.default'],
    ['personal', 'api://notes/read https://graph.microsoft.com/Mail.Read'],
    ['personal', '{url}-of-another/read'],
    ['client_credentials', 'https://graph.microsoft.com/.default'],
    ['client_credentials', 'api://crm/read'],
  ]) {
    const { url } = await serverOf(entra, { scopes: [scope] });
    expect((await (await add(url, { type })).json()).detail).toContain('a token for that API');
  }
  expect(entra.accessTokens.size).toBe(0);
  const named = { type: 'client_credentials', scopes: ['api://notes/.default'] };
  expect((await add(notes, named)).status).toBe(201);

  await sam.link();
  for (const [needs, outcome] of [
    ['Mail.Read', 'a scope of another API'],
    ['api://crm/read', 'a scope of another API'],
    ['api://notes/write', 'is linked'],
  ]) {
    options.needs = needs;
    expect(await sam.link(decisionOf(await sam.call()).link)).toContain(outcome);
  }
  expect(entra.asked).toHaveLength(2);
});

test('Entra ID is not asked for a bare scope without a resource, which would be a token for Graph', async () => {
  const { sam } = await protect(await start(new Entra()), { scopes: ['Mail.Read'] });
  expect(await sam.link()).toContain('AADSTS9010010');
});

test('Atlassian: no resource metadata, and an issuer at another host', async () => {
  const atlassian = await start(new Atlassian());
  const path = '/.well-known/oauth-authorization-server';
  const documents = { [path]: atlassian.documentAt(path) };
  const { sam, url } = await protect(atlassian, { documents }, {});
  await expectLinks(sam);
  expect(atlassian.asked).toMatchObject([{ scope: 'read', resource: url }]);
  await expectRelinks(atlassian, sam);
});

test("without resource metadata, the scopes are the origin's, and the client is the issuer's", async () => {
  const [atlassian, other] = await Promise.all([new Atlassian(), new StandIn()].map(start));
  const claimed = { scopes_supported: ['read'], registration_endpoint: `${other.origin}/register` };
  const documents = {
    '/.well-known/oauth-authorization-server': { ...atlassian.metadata, ...claimed },
  };
  await expectLinks((await protect(atlassian, { documents, scopes: [] }, {})).sam);
  expect(atlassian.asked).toMatchObject([{ scope: 'read' }]);
  expect([atlassian.registeredAt, other.registeredAt]).toEqual([['/register'], []]);
});

test("Slack: metadata at the server's host that names the host of its endpoints", async () => {
  const [slack, front] = await Promise.all([new Slack(), new StandIn()].map(start));
  front.overrides = slack.metadata;
  const { sam, auth } = await protect(slack, { issuer: front.issuer });
  expect(auth.issuer).toBe(front.issuer);
  await expectLinks(sam);
});

test('Atlassian: a server names a path below the issuer', async () => {
  const atlassian = await start(new Atlassian());
  const { sam } = await protect(atlassian, { issuer: `${atlassian.issuer}/VCeD` }, {});
  await expectLinks(sam);
  await expectRelinks(atlassian, sam);
  expect(atlassian.registeredAt).toEqual(['/VCeD/register']);
});

test("Slack: a user's token, at the top or nested, and errors with HTTP 200", async () => {
  const slack = await start(new Slack());
  const { sam } = await protect(slack);
  await expectLinks(sam);
  slack.nests = true;
  await expectRelinks(slack, sam);

  const { clientSecret } = slack.client;
  slack.client.clientSecret = 'rotated';
  expect(await sam.renew()).toBe('account_unavailable');
  slack.client.clientSecret = clientSecret;
  expect(await sam.renew()).toBe('ok');
});

describe("the official SDK's authorization server", () => {
  const expire = ({ clients }) =>
    clients.forEach((client) => (client.client_secret_expires_at = 1));
  const forget = ({ clients }) => clients.clear();

  test.each([expire, forget])('Gatehouse registers again after %p', async (lapse) => {
    const sdk = await start(new SdkProvider());
    const { tenant, sam, auth } = await protect(sdk, {}, {});
    await expectLinks(sam);
    // As the console saves it.
    const echo = { type: 'personal', clientId: auth.clientId, scopes: auth.scopes };
    await tenant.api('PATCH', '/servers/notes', { auth: { ...echo, issuer: auth.issuer } });
    expect(await sam.renew()).toBe('ok');

    lapse(sdk);
    expect(await sam.renew()).toBe('account_not_linked');
    await expectLinks(sam);
    expect(await sam.link()).toContain('is linked');
    expect(await tenant.events({ type: 'server.credential_rotated' })).toHaveLength(1);
  });

  test('a secret that expires on the way is replaced in the same visit', async () => {
    const sdk = await start(new SdkProvider());
    const { sam } = await protect(sdk, {}, {});
    expire(sdk);
    await expectLinks(sam);
    expect(sdk.clients.size).toBe(2);
  });

  test('people who link at once share one new registration, and older links keep theirs', async () => {
    const sdk = await start(new SdkProvider());
    const { registerClient } = sdk.clientsStore;
    // It announces an end that has passed, and goes on taking the client.
    sdk.clientsStore.registerClient = async (client) => {
      sdk.clients.set(client.client_id, client);
      return { ...client, client_secret_expires_at: 1 };
    };
    const { tenant, sam, person } = await protect(sdk, {}, {});
    await expectLinks(sam);
    sdk.clientsStore.registerClient = registerClient;
    const others = [await person('ada'), await person('bob')];
    for (const page of await Promise.all(others.map(({ link }) => link())))
      expect(page).toContain('is linked');
    for (const { renew } of [sam, ...others]) expect(await renew()).toBe('ok');
    expect(await tenant.events({ type: 'server.credential_rotated' })).toHaveLength(2);
  });
});

test('no quirk lets another issuer, another audience or a lack of PKCE through', async () => {
  const [tenant, plain, other, entra] = await Promise.all([
    deployment.signUp(),
    ...[new Atlassian(), new StandIn(), new Entra()].map(start),
  ]);
  async function refusal(provider, overrides, options = {}, auth = provider.client) {
    provider.overrides = overrides;
    const { url } = await serverOf(provider, options);
    const body = { name: 'notes', url, auth: { type: 'personal', ...auth } };
    const response = await tenant.request('POST', '/servers', body);
    expect(response.status).toBe(422);
    return (await response.json()).detail;
  }
  const [ISSUER, PKCE] = [/issuer is .* was expected/, /PKCE/];
  const [OWN, RESOURCE] = ['authorization-server', 'protected-resource'].map(
    (name) => `/.well-known/oauth-${name}`,
  );

  expect(await refusal(plain, other.metadata)).toMatch(ISSUER);
  const below = { issuer: `${plain.issuer}/ours` };
  expect(await refusal(plain, { issuer: `${plain.issuer}/theirs` }, below)).toMatch(ISSUER);
  expect(await refusal(plain, { issuer: `${plain.issuer}/{tenantid}` }, below)).toMatch(ISSUER);
  expect(await refusal(plain, {}, {}, { ...plain.client, ...below })).toMatch(ISSUER);
  const anotherTenant = { issuer: entra.issuer.replace(TENANT, TENANT.replace('1', '9')) };
  expect(await refusal(entra, {}, anotherTenant)).toMatch(ISSUER);
  const mixedUp = { ...other.metadata, token_endpoint: plain.metadata.token_endpoint };
  expect(await refusal(plain, {}, { documents: { [OWN]: mixedUp } })).toMatch(ISSUER);

  const asSlack = { ...other.metadata, token_endpoint: plain.origin + new Slack().paths.token };
  expect(await refusal(plain, asSlack)).toMatch(ISSUER);
  const asEntra = { issuer: `${plain.issuer}/${TENANT}`, cloud_instance_name: 'any' };
  const { documentAt } = plain;
  plain.documentAt = (path) => (path.endsWith('/ours') ? plain.metadata : undefined);
  expect(await refusal(plain, asEntra, below)).toMatch(ISSUER);
  plain.documentAt = documentAt;
  expect(await refusal(plain, {}, { resource: 'api://crm' })).toMatch(/is for the resource/);

  // Resource metadata that is wrong, or cannot be had just now, is not the same as none.
  const foreign = { resource: `${other.origin}/mcp`, authorization_servers: [plain.issuer] };
  for (const [document, cause] of [
    [foreign, /is for the resource/],
    [{}, /cannot be read/],
    [503, /HTTP 503/],
  ]) {
    const documents = { [OWN]: plain.metadata, [RESOURCE]: document };
    expect(await refusal(plain, {}, { documents })).toMatch(cause);
  }

  const unlisted = { code_challenge_methods_supported: undefined };
  expect(await refusal(plain, unlisted, {}, { clientId: 'public' })).toMatch(PKCE);
  expect(await refusal(plain, unlisted, {}, {})).toMatch(PKCE);
  expect(await refusal(plain, { ...unlisted, scopes_supported: ['openid'] }, {}, {})).toMatch(PKCE);
  expect(await refusal(entra, { code_challenge_methods_supported: ['plain'] })).toMatch(PKCE);
});
