import { once } from 'node:events';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { request } from 'undici';
import { WebSocket, WebSocketServer } from 'ws';
import { readProxies, readSettings } from '#libs/platform/config';
import { nodeAgent, trustedAgent } from '#libs/platform/egress';
import { checkAuthorities, checkProxies } from '../../apps/cli/src/doctor/network.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { eventually, freePort, ROOT } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { EXPIRED, makeCa, pemFile, selfSignedServer } from '../support/certificates.js';
import { connectWith } from '../support/client-settings.js';
import { Company } from '../support/company.js';
import { serveOnLoopback } from '../support/loopback.js';
import { MockServer } from '../support/mock-server.js';
import { startReceiver } from '../support/otlp-receiver.js';
import { NpmRegistry, WheelIndex } from '../support/package-registries.js';
import { nodeServer, pythonServer } from '../support/packaged-servers.js';
import { RawAgent, textOf } from '../support/raw-agent.js';
import { pushTo, sentinel } from '../support/siems.js';
import { pythonTool } from '../support/third-party.js';
import { PROXY_PASSWORD, startOpenTinyproxy, startTinyproxy } from '../support/tinyproxy.js';

const ca = makeCa();
const certificate = ca.server();
const [npm, pypi] = [new NpmRegistry(), new WheelIndex()];
const cleanUps = [];
let proxy, front, collector, gatehouse, tenant;

async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const drop = () => sockets.forEach((socket) => socket.destroy());
  cleanUps.push(() => (server.close(), drop()));
  return Object.assign(server, { port: server.address().port, drop });
}

async function secureServer(tls = certificate) {
  const mock = new MockServer({});
  const { port } = await listen(
    createSecureServer(tls, (...exchange) => mock.http.emit('request', ...exchange)),
  );
  return Object.assign(mock, { port, url: `https://localhost:${port}/mcp` });
}

beforeAll(async () => {
  [proxy, collector] = await Promise.all([
    startTinyproxy(),
    startReceiver(),
    npm.start({ tls: certificate }),
    pypi.start({ tls: certificate }),
  ]);
  cleanUps.push(proxy.stop, collector.stop, () => Promise.all([npm.stop(), pypi.stop()]));
  // tinyproxy speaks no TLS itself.
  front = await listen(
    createTlsServer(certificate, (outer) => {
      outer.on('error', () => undefined);
      if (front.answer) return outer.once('data', () => outer.end(front.answer));
      const inner = connect(proxy.port, '127.0.0.1').on('error', () => outer.destroy());
      outer.pipe(inner).pipe(outer);
      outer.on('close', () => inner.destroy());
    }),
  );
  gatehouse = await Gatehouse.prepare({
    PATH: [path.dirname(pythonTool('uvx')), process.env.PATH].join(path.delimiter),
    https_proxy: `https://me:${PROXY_PASSWORD}@localhost:${front.port}`,
    HTTP_PROXY: proxy.url,
    NODE_EXTRA_CA_CERTS: pemFile(ca.cert),
    NODE_TLS_REJECT_UNAUTHORIZED: '0',
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_BSP_SCHEDULE_DELAY: '50',
    MCP_STDIO_SERVERS_ENABLED: 'true',
    GATEHOUSE_NPM_REGISTRY: npm.url,
    GATEHOUSE_PYPI_INDEX: `${pypi.url}/simple`,
    GATEHOUSE_LOG_LEVEL: 'debug',
  });
  await gatehouse.start();
  tenant = await Tenant.signUp(gatehouse.apiUrl);
});

afterAll(async () => {
  await gatehouse?.destroy();
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
});

const tunnelled = (url) => eventually(() => proxy.asked().includes(`CONNECT ${new URL(url).host}`));

async function agentAt({ proxyUrl }) {
  return new RawAgent(proxyUrl, (await tenant.addAgent('admin')).apiKey).initialize();
}

test('calls, webhooks and traces go through the proxy, and a call that it refuses is not run', async () => {
  const [server, hook] = [await secureServer(), await secureServer()];
  const { id } = await tenant.api('POST', '/webhooks', { url: hook.url });
  await tenant.api('POST', `/webhooks/${id}/test`);
  const agent = await agentAt(await tenant.api('POST', '/servers', { name: 'a', url: server.url }));
  expect(textOf(await agent.call('read', { path: 'x' }))).toBe('{"path":"x"}');
  await eventually(() => collector.spans.length > 0 && hook.requests.length > 0);
  for (const { url } of [server, hook, collector]) await tunnelled(url);

  front.answer = 'HTTP/1.1 403 Forbidden\r\n\r\n';
  try {
    front.drop();
    // The first may still meet a dropped connection.
    const refused = await eventually(async () => {
      const answer = await agent.call('write');
      return answer.text.includes('outbound proxy') && answer.text;
    });
    expect(refused).toContain(`https_proxy refused to connect to localhost:${server.port}`);
    await eventually(async () =>
      (await tenant.events()).some(({ outcome }) => outcome === 'not_run'),
    );
    expect(server.calls).toHaveLength(1);
  } finally {
    front.answer = undefined;
  }
  expect(gatehouse.output + JSON.stringify(await tenant.events())).not.toMatch(
    new RegExp(`${PROXY_PASSWORD}|${btoa(`me:${PROXY_PASSWORD}`)}`),
  );
});

test('a login, a key set and a SIEM with its token go through it', async () => {
  const groups = { security: { memberRole: 'admin' } };
  const [company, siem] = [await Company.connect(tenant, { groups }), await sentinel()];
  const keySet = await (await fetch(`${company.issuer}/jwks`)).text();
  const keys = await listen(createSecureServer(certificate, (_, response) => response.end(keySet)));
  cleanUps.push(() => company.stop(), siem.stop);
  const jwks = `https://localhost:${keys.port}/keys`;
  await tenant.api('POST', '/issuers', { issuer: 'i', audience: 'a', jwks });
  const { session } = await company.signIn('sam', { groups: ['security'] });
  expect(session.member.role).toBe('admin');
  const destination = await pushTo(tenant, siem.settings);
  await destination.reached(1);
  await destination.remove();
  for (const url of [company.issuer, jwks, siem.origin, siem.entra.origin]) await tunnelled(url);
});

test('a SOCKS proxy stops a service, but no command that does not need it', async () => {
  const env = { https_proxy: 'socks5://127.0.0.1:1', HTTP_PROXY: 'socks5://127.0.0.1:1' };
  const login = { GATEHOUSE_API_URL: gatehouse.apiUrl, GATEHOUSE_API_KEY: tenant.apiKey };
  const [worker, migrate] = [gatehouse.run('worker', env), gatehouse.run('migrate', env)];
  await gatehouse.run(['servers', 'list'], { ...env, ...login }).succeeds();
  await Promise.all([worker.ended, migrate.ended]);
  // It gets as far as to miss its database.
  expect(migrate.output).toContain('DATABASE_URL must be set');
  expect(worker.output).toContain('https_proxy must name an http:// or https:// proxy');
});

test('npm and uv download through it', async () => {
  const version = '1.0.0';
  await npm.publish({ name: 'helper', version }, { 'index.js': '' });
  await npm.publish(
    { name: 'notes', version, bin: { notes: 'main.js' } },
    { 'main.js': nodeServer(version) },
  );
  await pypi.publish(
    { name: 'notes', version, scripts: { notes: 'notes:main' } },
    { 'notes.py': pythonServer(version), 'helper.py': '' },
  );
  for (const [command, { url }] of Object.entries({ npx: npm, uvx: pypi })) {
    const server = await tenant.api('POST', '/servers', {
      name: command,
      command,
      args: ['notes'],
    });
    expect(server.package).toMatchObject({ version });
    await tunnelled(url);
  }
});

test('the command line goes through it', async () => {
  const server = await tenant.api('POST', '/servers', {
    name: 'b',
    url: (await secureServer()).url,
  });
  const env = { ...proxy.variables, GATEHOUSE_API_URL: gatehouse.apiUrl, HOME: gatehouse.dataDir };
  const list = (more) =>
    gatehouse.run(['servers', 'list'], { ...env, GATEHOUSE_API_KEY: tenant.apiKey, ...more });
  const [right, wrong] = [list(), list({ HTTP_PROXY: `127.0.0.1:${proxy.port}` })];
  const client = await connectWith({
    command: process.execPath,
    args: [`${ROOT}/bin/gatehouse.js`, 'connect', server.proxyUrl],
    env: { ...env, GATEHOUSE_API_KEY: (await tenant.addAgent('admin')).apiKey },
  });
  expect((await client.listTools().finally(() => client.close())).tools).toHaveLength(3);
  expect(await right.succeeds()).toContain('localhost');
  await wrong.ended;
  expect(wrong.output).toContain('the outbound proxy in HTTP_PROXY wants credentials (HTTP 407)');
  for (const url of [gatehouse.apiUrl, gatehouse.proxyUrl]) await tunnelled(url);
});

test('NODE_TLS_REJECT_UNAUTHORIZED=0 turns nothing off', async () => {
  const stranger = await secureServer(selfSignedServer());
  await expect(tenant.api('POST', '/servers', { name: 'c', url: stranger.url })).rejects.toThrow(
    'SELF_SIGNED',
  );
  // Without a proxy, this is Node's own fetch.
  const command = gatehouse.run(['servers', 'list'], {
    https_proxy: undefined,
    HTTP_PROXY: undefined,
    GATEHOUSE_API_URL: new URL(stranger.url).origin,
    GATEHOUSE_API_KEY: tenant.apiKey,
  });
  await command.ended;
  expect(command.output).toMatch(/is ignored[^]*self-signed certificate/);
  expect(stranger.requests).toEqual([]);
});

test('a WebSocket goes through it', async () => {
  const server = await listen(createSecureServer(certificate));
  new WebSocketServer({ server }).on('connection', (socket) => socket.send('hello'));
  const url = new URL(`wss://localhost:${server.port}`);
  const agent = nodeAgent(url, readProxies(proxy.variables), { ca: ca.cert });
  expect(String((await once(new WebSocket(url, { agent }), 'message'))[0])).toBe('hello');
  await tunnelled(url);
});

test.each([
  ['wants', startTinyproxy],
  ['does not want', startOpenTinyproxy],
])('plain http is forwarded without the password by a proxy that %s it', async (_, start) => {
  const strict = await start('ConnectPort 443');
  const echo = await serveOnLoopback(async (incoming, response) => {
    response.end(`${incoming.headers['proxy-authorization']} ${await text(incoming)}`);
  });
  const dispatcher = trustedAgent(readProxies(strict.variables));
  cleanUps.push(strict.stop, echo.stop, () => dispatcher.destroy());
  for (const body of ['one', 'é\r\n\r\n'.repeat(200_000)]) {
    const answer = await request(echo.url, { dispatcher, method: 'POST', body });
    expect((await answer.body.text()) === `undefined ${body}`).toBe(true);
  }
  await eventually(() => strict.asked().length >= 4);
  expect(strict.asked().map((line) => line.split(' ')[0])).toEqual([
    'CONNECT',
    'CONNECT',
    'POST',
    'POST',
  ]);
  await expect(request(`http://127.0.0.1:${await freePort()}`, { dispatcher })).rejects.toThrow(
    'HTTP_PROXY could not reach',
  );
});

describe('doctor', () => {
  const said = (findings) => findings.map(({ status, message }) => `${status}: ${message}`).join();

  it('finds a wrong proxy', async () => {
    for (const [HTTPS_PROXY, expected] of [
      [proxy.url, /^ok.*opens tunnels/],
      [proxy.url.replace('me:', 'you:'), /^failed.*refused its credentials/],
      [`127.0.0.1:${await freePort()}`, /^failed.*cannot be reached \(ECONNREFUSED\)/],
      [collector.url, /^failed.*did not answer as an HTTP proxy/],
      [`https://localhost:${new URL(collector.url).port}`, /^failed.*start with http:/],
      [`https://localhost:${front.port}`, /^failed.*NODE_EXTRA_CA_CERTS/],
    ])
      expect(said(await checkProxies(readSettings({ HTTPS_PROXY })))).toMatch(expected);
  });

  it('finds a file of CAs that Node cannot use', async () => {
    for (const [file, expected] of [
      [
        pemFile(`\uFEFF${ca.cert}# Next\n${ca.cert}`.replaceAll('\n', '\r\n')),
        /^ok.*2 certificates/,
      ],
      [`${pemFile('')}.missing`, /^failed.*ENOENT/],
      [pemFile(Buffer.from(ca.cert, 'utf16le')), /^failed.*no certificate in PEM/],
      [pemFile(ca.cert.trim() + ca.cert), /^failed.*damaged/],
      [pemFile(ca.cert + ca.cert.slice(0, 200)), /^failed.*certificate 2/],
      [pemFile(makeCa(EXPIRED).cert), /^warning.*expired/],
    ])
      expect(said(await checkAuthorities(file))).toMatch(expected);
  });
});
