import { randomBytes } from 'node:crypto';
import { eventually, freePort } from '../../tools/harness/program.js';
import { RedisServer } from '../../tools/harness/redis.js';
import { holdingServer, startConnector } from '../support/connector.js';
import { useDeployment } from '../support/deployment.js';
import { text } from '../support/mock-server.js';
import { codeOf, RawAgent, textOf } from '../support/raw-agent.js';
import { atPort } from './helpers.js';

// The first proxy shares a process with the API and the worker, which is quicker to start.
const deployment = useDeployment(
  { GATEHOUSE_RECHECK_INTERVAL: '1s' },
  'postgres',
  async (starting) => {
    starting.redis = await RedisServer.create();
    starting.gatehouse.env.REDIS_URL = starting.redis.url;
  },
);

let port, second;
beforeAll(async () => {
  port = String(await freePort());
  second = await deployment.gatehouse.start('proxy', { GATEHOUSE_PROXY_PORT: port });
});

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

  // No call follows, so only the worker can find this.
  server.tools = server.tools.slice(0, 2).concat({ ...server.tools[2], description: 'changed' });
  await eventually(async () => (await tenant.events({ type: 'tool.changed' })).length);

  await tenant.api('POST', '/connectors/office/revoke');
  expect(textOf(await agent.call('read'))).toContain('was not run');
  expect([server.calls.length, await connector.ended]).toEqual([1, 4]);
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
