import { once } from 'node:events';
import { createServer } from 'node:https';
import { Endpoint } from '../../apps/cli/src/connect/endpoint.js';
import { eventually } from '../../tools/harness/program.js';
import { makeCa, pemFile } from '../support/certificates.js';
import { runConnector } from '../support/connector.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { MACHINE, UpstreamProvider } from '../support/upstream-provider.js';

const deployment = useDeployment();

const SECRET = 'Bearer a-stored-secret-42';

const problemOf = async (pending) => {
  const response = await pending;
  return `${response.status} ${(await response.json()).detail}`;
};

const run = ({ apiKey }, line, variables = {}) =>
  deployment.gatehouse.run(line.split(' '), {
    GATEHOUSE_API_URL: deployment.gatehouse.apiUrl,
    GATEHOUSE_API_KEY: apiKey,
    ...variables,
  });

/** A tenant with the connector `office`, and a server that an instance would reach. */
async function prepare(options = {}) {
  const [tenant, server] = await Promise.all([deployment.signUp(), deployment.mockServer(options)]);
  const { origin } = new URL(server.url);
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const view = (name = 'office') => tenant.api('GET', `/connectors/${name}`);
  const until = (holds, name?) =>
    eventually(() => view(name).then((connector) => holds(connector) && connector));
  const start = (given = token, url = tenant.proxyUrl) =>
    runConnector(deployment.gatehouse, url, given, [origin]);
  const settings = { name: 'wiki', url: server.url, connector: 'office' };
  async function register(more = {}) {
    await until(({ status }) => status === 'connected');
    await tenant.api('POST', '/servers', { ...settings, ...more });
    const { apiKey } = await tenant.addAgent('admin');
    const agent = await new RawAgent(`${tenant.proxyUrl}/wiki`, apiKey).initialize();
    return (args = {}) => agent.call('read', args);
  }
  return { tenant, server, origin, token, settings, view, until, start, register };
}

test('a token is replaced without an outage, revoked at once, and each step is recorded', async () => {
  const { tenant, origin, token, view, until, start, register } = await prepare();
  expect(await view()).toMatchObject({ status: 'disconnected', lastSeenAt: null, instances: [] });
  const old = start();
  const call = await register();
  expect(await view()).toMatchObject({
    url: tenant.proxyUrl,
    connectedSince: expect.any(String),
    instances: [{ address: '127.0.0.1', origins: [origin], version: expect.stringMatching(/^\d/) }],
    servers: ['wiki'],
    warnings: [],
  });

  // The answer to the first rotation was lost.
  await tenant.api('POST', '/connectors/office/rotate', {});
  const rotated = await tenant.api('POST', '/connectors/office/rotate', {});
  const [, oldId] = /as instance (\S+)/.exec(old.output);
  expect(rotated.warnings).toEqual([
    expect.stringContaining(`${oldId} at 127.0.0.1 uses a replaced token`),
  ]);
  expect(codeOf(await call())).toBe('ok');
  const next = start(rotated.token);
  await until(({ instances }) => instances.length === 2);
  const shown = await run(tenant, 'connectors show office').succeeds();
  expect(shown.match(/^(Instance|Token)\b.*/gm)).toEqual([
    expect.stringContaining(oldId),
    expect.stringContaining('replaced'),
    expect.not.stringContaining(oldId),
    expect.stringContaining('current'),
  ]);
  await old.stop();
  await until(({ instances, warnings }) => instances.length === 1 && warnings.length === 0);
  expect(codeOf(await call({ text: rotated.token }))).toBe('ok');

  expect(await tenant.api('POST', '/connectors/office/revoke')).toMatchObject({
    status: 'revoked',
    instances: [],
    warnings: [expect.stringContaining('Rotate its token first')],
  });
  expect(codeOf(await call())).toBe('server_unavailable');
  await next.stop();

  // An overlap that runs out cuts off an instance that is connected.
  start((await tenant.api('POST', '/connectors/office/rotate', {})).token);
  await eventually(async () => codeOf(await call()) === 'ok');
  await tenant.api('POST', '/connectors/office/rotate', { overlap: '1s' });
  await until(({ status }) => status === 'disconnected');
  expect(codeOf(await call())).toBe('server_unavailable');

  expect(await problemOf(tenant.request('DELETE', '/connectors/office'))).toMatch(/^409 .*wiki/);
  await tenant.api('DELETE', '/servers/wiki');
  await tenant.api('DELETE', '/connectors/office');
  await eventually(async () => (await tenant.events({ type: 'connector.removed' })).length);
  const events = (await tenant.events()).sort((a, b) => a.seq - b.seq);
  expect(events.flatMap(({ type }) => /^connector\.(.*)/.exec(type)?.[1] ?? []).join(' ')).toBe(
    'created connected token_rotated token_rotated connected revoked token_rotated connected token_rotated removed',
  );
  for (const secret of [token, rotated.token]) expect(JSON.stringify(events)).not.toContain(secret);
});

test("a server's health follows its connector, without a call", async () => {
  const { tenant, origin, token, start, until, register } = await prepare();
  const wiki = () => tenant.api('GET', '/servers/wiki');
  const failing = (cause) => ({ health: 'failing', lastError: `the connector office ${cause}` });
  const first = start();
  const call = await register();
  await first.stop();
  await until(({ status }) => status === 'disconnected');
  expect(await wiki()).toMatchObject(failing('is not connected'));

  const lacking = runConnector(deployment.gatehouse, tenant.proxyUrl, token, [tenant.proxyUrl]);
  await until(({ status }) => status === 'connected');
  expect(await wiki()).toMatchObject(failing(`does not allow ${origin}; add it to its --allow`));
  expect(codeOf(await call())).toBe('server_unavailable');
  await lacking.stop();

  start();
  await until(({ instances }) => instances[0]?.origins.includes(origin));
  expect((await wiki()).health).not.toBe('failing');
  await eventually(async () => (await wiki()).health === 'healthy');
  expect((await wiki()).lastError).toContain('does not allow');

  await tenant.api('POST', '/connectors/office/revoke');
  expect((await tenant.api('GET', '/servers')).items).toMatchObject([failing('is revoked')]);
});

test('the commands take the URL after --allow, and name their own options', async () => {
  const { tenant, origin, token } = await prepare();
  const variables = { GATEHOUSE_CONNECTOR_TOKEN: token };
  await run(tenant, `connector --allow ${origin} ${tenant.proxyUrl}`, variables).ready(
    /is connected/,
  );
  for (const [line, message] of [
    [`connector --allow ${origin}`, "the tenant's proxy URL"],
    [`connector ${tenant.proxyUrl} --alow ${origin}`, 'unknown option'],
    [`servers add erp https://127.0.0.1 --tls-ca ${pemFile('text')}`, '--tls-ca: is not PEM'],
  ]) {
    const command = run(tenant, line, variables);
    expect([await command.ended, command.output]).toEqual([3, expect.stringContaining(message)]);
  }
});

test('the commands name NODE_EXTRA_CA_CERTS when Gatehouse has a private CA', async () => {
  const front = createServer(makeCa().server()).listen(0, '127.0.0.1').unref();
  await once(front, 'listening');
  const url = `https://127.0.0.1:${front.address().port}`;
  const variables = { GATEHOUSE_API_URL: url, GATEHOUSE_CONNECTOR_TOKEN: 'ghc_a' };
  for (const line of [`connector ${url}/t/acme/mcp --allow ${url}`, 'servers list --tenant acme']) {
    const command = run({ apiKey: 'gh_a' }, line, variables);
    await eventually(() => command.output.includes('\n'));
    await command.stop();
    expect(command.output).toContain('NODE_EXTRA_CA_CERTS');
  }
  const bridge = new Endpoint(new URL(`${url}/t/acme/mcp`), 'gh_a');
  await expect(bridge.post('{}', {}, AbortSignal.timeout(10_000))).rejects.toThrow(
    'NODE_EXTRA_CA_CERTS',
  );
  front.close();
});

test("a token opens no other route, and not another tenant's connector of the same name", async () => {
  const [ours, theirs] = await Promise.all([prepare(), prepare()]);
  const stranger = ours.start(ours.token, theirs.tenant.proxyUrl);
  ours.start();
  await ours.until(({ status }) => status === 'connected');
  await eventually(async () => (await theirs.tenant.events({ type: 'auth.failed' })).length);
  await stranger.stop();
  expect(await theirs.view()).toMatchObject({ status: 'disconnected', lastSeenAt: null });
  expect(await problemOf(theirs.tenant.request('POST', '/servers', ours.settings))).toMatch(
    /office is not connected/,
  );
  expect(ours.server.requests).toEqual([]);

  for (const { tenant } of [ours, theirs]) {
    expect((await tenant.request('GET', '/connectors', undefined, ours.token)).status).toBe(401);
    expect((await new RawAgent(tenant.proxyUrl, ours.token).request('ping')).status).toBe(401);
  }
});

test('a mistake is named by the dry run and by the registration', async () => {
  const { tenant, settings, start, until } = await prepare();
  const faultsOf = async (change) => {
    const server = { ...settings, ...change };
    const { items } = await tenant.api('POST', '/servers/check', { servers: [server] });
    return [items[0].faults.join(), await problemOf(tenant.request('POST', '/servers', server))];
  };
  const twice = (pattern) => Array(2).fill(expect.stringMatching(pattern));
  expect(await faultsOf({ connector: 'ofice' })).toEqual(twice(/no connector named ofice/));
  expect(await faultsOf({})).toEqual(twice(/office is not connected/));
  start();
  await until(({ status }) => status === 'connected');
  const { url } = await deployment.mockServer();
  expect(await faultsOf({ url })).toEqual(twice(/--allow/));
  expect(await faultsOf({})).toEqual(['', expect.stringMatching(/^201/)]);

  const add = (name) => problemOf(tenant.request('POST', '/connectors', { name }));
  expect([await add('office'), await add('a/b')]).toEqual([
    expect.stringMatching(/^409 .*already/),
    expect.stringMatching(/^400 .*letters/),
  ]);
  const rotate = (overlap) => tenant.request('POST', '/connectors/office/rotate', { overlap });
  for (let nth = 1; nth < 10; nth++) expect((await rotate('1h')).status).toBe(201);
  expect(await problemOf(rotate('1h'))).toMatch(/at most 10 working tokens/);
  expect((await rotate('0s')).status).toBe(201);
});

test('a server that is moved to another connector leaves its credentials behind', async () => {
  const { tenant, server, start, until, register } = await prepare();
  start();
  start((await tenant.api('POST', '/connectors', { name: 'lab' })).token);
  const call = await register({ headers: { authorization: SECRET } });
  await call();
  expect(server.calls[0].headers.authorization).toBe(SECRET);

  await until(({ status }) => status === 'connected', 'lab');
  const before = server.requests.length;
  const edit = run(tenant, 'servers edit wiki --connector lab');
  expect(await edit.succeeds()).toMatch(/authorization was dropped, as the connector has changed/);
  expect(codeOf(await call())).toBe('ok');
  // The old session is still ended by the old route.
  const later = server.requests.slice(before).filter(({ method }) => method !== 'DELETE');
  expect(later.length).toBeGreaterThan(2);
  expect(later.filter(({ headers }) => headers.authorization)).toEqual([]);
  expect(await tenant.api('GET', '/connectors/lab')).toMatchObject({ servers: ['wiki'] });
});

test("a server's client secret does not follow it away from its connector", async () => {
  const provider = await new UpstreamProvider().start();
  const { tenant, start, register } = await prepare(provider.protecting());
  const auth = { type: 'client_credentials', ...MACHINE };
  start();
  expect(codeOf(await (await register({ auth }))())).toBe('ok');

  const move = { connector: null, auth: { ...auth, clientSecret: undefined } };
  expect(await problemOf(tenant.request('PATCH', '/servers/wiki', move))).toMatch(
    /needs a clientSecret/,
  );
  provider.http.close().closeAllConnections();
});
