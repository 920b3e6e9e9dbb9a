import { randomBytes } from 'node:crypto';
import { eventually, freePort } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { EXPIRED, makeCa } from '../support/certificates.js';
import { holdingServer, startConnector } from '../support/connector.js';
import { useDeployment } from '../support/deployment.js';
import { answerAsSdk, useHttpsServers } from '../support/https-server.js';
import { text } from '../support/mock-server.js';
import { codeOf, RawAgent, textOf } from '../support/raw-agent.js';
import { startTinyproxy } from '../support/tinyproxy.js';
import { MACHINE, UpstreamProvider } from '../support/upstream-provider.js';
import { atPort } from './helpers.js';

// Gatehouse itself may reach none of the servers here.
// The first proxy shares a process with the API and the worker, which is quicker to start.
const deployment = useDeployment(
  { GATEHOUSE_RECHECK_INTERVAL: '1s', GATEHOUSE_EGRESS_ALLOW: '127.0.0.2/32' },
  'postgres',
  async (starting) => {
    starting.redis = await RedisServer.create();
    starting.gatehouse.env.REDIS_URL = starting.redis.url;
  },
);

const serveHttps = useHttpsServers();

let port, metricsPort, second;
beforeAll(async () => {
  port = String(await freePort());
  metricsPort = String(await freePort());
  second = await deployment.gatehouse.start('proxy', {
    GATEHOUSE_PROXY_PORT: port,
    GATEHOUSE_METRICS_PORT: metricsPort,
  });
});

const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();

/** The connector is at the second proxy, and the client at the first. */
async function connectApart() {
  const { held, options } = holdingServer();
  const [tenant, server] = [await deployment.signUp(), await deployment.mockServer(options)];
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const startAt = (url) => startConnector(deployment.gatehouse, url, token, [server.url]);
  const connector = await startAt(atPort(tenant.proxyUrl, port));
  await tenant.api('POST', '/servers', { name: 'mock', url: server.url, connector: 'office' });
  const { apiKey } = await tenant.addAgent('admin');
  const agent = await new RawAgent(`${tenant.proxyUrl}/mock`, apiKey).initialize();
  return { tenant, server, held, connector, startAt, agent };
}

test('a proxy, the API and the worker reach a socket at another proxy, until it is revoked', async () => {
  const { tenant, server, connector, agent } = await connectApart();
  const echo = randomBytes(400_000).join(' ');
  expect(textOf(await agent.call('read', { echo })) === echo).toBe(true);

  expect(await metrics()).toMatch(/^gatehouse_proxy_connectors 1$/m);

  // No call follows, so only the worker can find this.
  server.tools = server.tools.slice(0, 2).concat({ ...server.tools[2], description: 'changed' });
  await eventually(async () => (await tenant.events({ type: 'tool.changed' })).length);

  await tenant.api('POST', '/connectors/office/revoke');
  expect(textOf(await agent.call('read'))).toContain('was not run');
  expect([server.calls.length, await connector.ended]).toEqual([1, 4]);
  expect(await metrics()).toMatch(/^gatehouse_proxy_connectors 0$/m);
});

test('behind an outbound proxy, it reaches a private provider and a server with certificates', async () => {
  const [ca, provider] = [makeCa(), await new UpstreamProvider().start()];
  const notes = await deployment.mockServer(provider.protecting());
  const demanding = await serveHttps(
    { ...ca.server(), ca: ca.cert, requestCert: true },
    answerAsSdk,
  );
  const expired = await serveHttps(ca.server(EXPIRED), answerAsSdk);
  const tenant = await deployment.signUp();
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const { apiKey } = await tenant.addAgent('admin');
  const add = async (name, url, more) => {
    const body = { name, url, connector: 'office', ...more };
    return (await (await tenant.request('POST', '/servers', body)).json()).detail;
  };
  const call = async (name, tool) =>
    textOf(
      await (await new RawAgent(`${tenant.proxyUrl}/${name}`, apiKey).initialize()).call(tool),
    );

  const outbound = await startTinyproxy();
  try {
    const urls = [notes.url, provider.issuer, demanding.url, expired.url];
    const url = atPort(tenant.proxyUrl, port);
    const connector = await startConnector(
      deployment.gatehouse,
      url,
      token,
      urls,
      outbound.variables,
    );
    expect(await add('direct', notes.url, { connector: undefined })).toContain('may not connect');

    const auth = { type: 'client_credentials', ...MACHINE };
    expect(await add('notes', notes.url, { auth })).toBeUndefined();
    expect(await call('notes', 'read')).toBe('a machine');

    const tls = { ca: ca.cert, ...ca.client({ name: 'gatehouse' }) };
    expect(await add('erp', expired.url, { tls })).toContain('has expired');
    expect(await add('erp', demanding.url, { tls: { ca: ca.cert } })).toContain('demands a client');
    expect(await add('erp', demanding.url, { tls })).toBeUndefined();
    expect(await call('erp', 'whoami')).toBe('gatehouse');
    expect(outbound.asked()).toEqual([`CONNECT 127.0.0.1:${port}`]);
    await connector.stop();
  } finally {
    await outbound.stop();
  }
});

test('a relayed call is unknown when Redis is lost, and finishes when its proxy drains', async () => {
  const { tenant, server, held, startAt, agent } = await connectApart();
  const cut = agent.call('write');
  await eventually(() => held[0]);
  await deployment.redis.stop('SIGKILL');
  expect(textOf(await cut)).toContain('outcome is unknown');
  await deployment.redis.start();
  const fresh = new RawAgent(agent.url, agent.headers.authorization.slice(7));
  await eventually(() => fresh.initialize().catch(() => false));
  await eventually(async () => codeOf(await fresh.call('read')) === 'ok');

  const running = fresh.call('write');
  await eventually(() => held[1]);
  await startAt(tenant.proxyUrl);
  const stopped = second.stop();
  await eventually(() => deployment.gatehouse.output.includes('The proxy is stopping'));
  expect(codeOf(await fresh.call('read'))).toBe('ok');
  held[1](text('done'));
  expect([textOf(await running), await stopped]).toEqual(['done', 0]);
  expect(server.calls.filter(({ message }) => message.params.name === 'write')).toHaveLength(2);
});
