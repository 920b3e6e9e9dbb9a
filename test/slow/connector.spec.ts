import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { WebSocket } from 'ws';
import { eventually } from '../../tools/harness/program.js';
import { holdingServer, outcomesOf, runConnector, startConnector } from '../support/connector.js';
import { useDeployment } from '../support/deployment.js';
import { serveOnLoopback } from '../support/loopback.js';
import { text } from '../support/mock-server.js';
import { codeOf, RawAgent, textOf } from '../support/raw-agent.js';
import { taskClient, taskServer } from '../support/task-server.js';
import { MACHINE, UpstreamProvider, useProtectedServer } from '../support/upstream-provider.js';

const deployment = useDeployment();

/** A tenant with the connector `office`, which `start` runs for these URLs. */
async function office(...urls) {
  const tenant = await deployment.signUp();
  const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
  const { apiKey } = await tenant.addAgent('admin');
  const start = (variables?) =>
    startConnector(deployment.gatehouse, tenant.proxyUrl, token, urls, variables);
  const register = (name, url, more = {}) =>
    tenant.request('POST', '/servers', { name, url, connector: 'office', ...more });
  async function agentAt(name, url, more?) {
    const response = await register(name, url, more);
    expect([response.status, await response.text()]).toEqual([201, expect.anything()]);
    return new RawAgent(`${tenant.proxyUrl}/${name}`, apiKey).initialize();
  }
  return { tenant, token, apiKey, start, register, agentAt };
}

async function olderServer(tool) {
  const sessions = new Map();
  return serveOnLoopback(async (incoming, response) => {
    const session = new URL(incoming.url, 'http://localhost').searchParams.get('sessionId');
    if (session) return sessions.get(session).handlePostMessage(incoming, response);
    if (incoming.method !== 'GET') return response.writeHead(405).end();
    const transport = new SSEServerTransport('/message', response);
    sessions.set(transport.sessionId, transport);
    const server = new McpServer({ name: 'older', version: '1' });
    server.registerTool('work', {}, tool);
    await server.connect(transport);
  });
}

describe('a server behind a connector', () => {
  const HEADERS = { authorization: 'Bearer the-token-of-the-private-server' };
  let setup, server, stranger, tasks, taskMock, exchanges;
  beforeAll(async () => {
    exchanges = [];
    stranger = await deployment.mockServer();
    server = await deployment.mockServer({
      capabilities: { tools: {}, logging: {} },
      intercept({ url, message }, response) {
        const location = { '/moved': '/mcp', '/away': stranger.url }[url];
        if (location) return response.writeHead(307, { location }).end();
        if (message?.method === 'initialize') response.setHeader('set-cookie', ['a=1', 'b=2']);
      },
      handlers: {
        'tools/call': ({ params }, exchange) =>
          params.name === 'read' ? text(params.arguments.path) : void exchanges.push(exchange),
      },
    });
    const made = taskServer('stateless');
    [tasks, taskMock] = [made.tasks, await deployment.mockServer(made.options)];
    setup = await office(server.url, taskMock.url);
    await setup.start();
  });

  test('gets its credentials and cookies after a redirect, and large messages whole', async () => {
    const moved = server.url.replace('/mcp', '/moved');
    const agent = await setup.agentAt('wiki', moved, { headers: HEADERS });
    const large = `é ${randomBytes(400_000).join(' ')}`;
    expect(textOf(await agent.call('read', { path: large })) === large).toBe(true);
    expect(server.calls.at(-1)).toMatchObject({
      url: '/mcp',
      headers: { ...HEADERS, cookie: 'a=1; b=2', host: new URL(server.url).host },
    });
    const echoed = await agent.call('read', { path: HEADERS.authorization });
    expect(textOf(echoed)).toContain('[masked:');
  });

  test('streams progress, sends its own messages, and hears of a cancellation', async () => {
    const agent = await setup.agentAt('streams', server.url);
    const params = { name: 'write', _meta: { progressToken: 'p' } };
    const opening = agent.open({ id: 'slow', method: 'tools/call', params });
    const { send, message, response } = await eventually(() => exchanges.pop());
    const { progressToken } = message.params._meta;
    send({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    const reply = await opening;
    await eventually(() => reply.messages[0]?.params.progress === 1);

    await agent.notify('notifications/cancelled', { requestId: 'slow' });
    await eventually(() => response.destroyed && server.received('notifications/cancelled')[0]);

    const listener = await agent.listen();
    await eventually(() => {
      server.broadcast({ method: 'notifications/message', params: { level: 'error', data: 'hi' } });
      return listener.messages.some(({ params }) => params?.data === 'hi');
    }, 5000);
  });

  test('runs a task', async () => {
    const { url } = await setup.agentAt('jobs', taskMock.url);
    const client = await taskClient('stateless', url, setup.apiKey);
    const id = await client.start();
    tasks[0].complete(text('finished'));
    await eventually(async () => (await client.get(id)).text.includes('finished'));
  });

  test('is reached only at an allowed origin, whether registered or redirected to', async () => {
    for (const url of [stranger.url, server.url.replace('/mcp', '/away')])
      expect(await (await setup.register('stranger', url)).text()).toContain(
        `the connector office does not allow ${new URL(stranger.url).origin}`,
      );
    expect(stranger.requests).toEqual([]);
  });

  test('the token opens one socket of its own tenant, and nothing else', async () => {
    const { tenant, token, apiKey } = setup;
    const other = await office();
    const refusal = async (url, key, version = 'gatehouse.tunnel.v1') => {
      const greeting = JSON.stringify({ instance: 'test', version: '1', origins: [] });
      const headers = { authorization: `Bearer ${key}`, 'gatehouse-connector': greeting };
      const [, response] = await once(
        new WebSocket(url, version, { headers }),
        'unexpected-response',
      );
      return JSON.parse(await readText(response)).error.data.code;
    };
    expect(await refusal(other.tenant.proxyUrl, token)).toBe('unauthenticated');
    expect(await refusal(tenant.proxyUrl, apiKey)).toBe('unauthenticated');
    expect(await refusal(tenant.proxyUrl, token, 'gatehouse.tunnel.v0')).toBe(
      'unsupported_version',
    );
    expect((await new RawAgent(tenant.proxyUrl, token).request('ping')).status).toBe(401);
    expect((await tenant.request('GET', '/servers', undefined, token)).status).toBe(401);
    await eventually(async () => (await other.tenant.events({ type: 'auth.failed' })).length);
  });

  test("a client that offers HTTP/2, as Java's does, is still served", async () => {
    const { url, headers } = await new RawAgent(setup.tenant.proxyUrl, setup.apiKey).initialize();
    const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
    const sent = request(url, { method: 'POST', headers: { ...headers, ...offer } });
    const [response] = await once(sent.end('{"jsonrpc":"2.0","id":1,"method":"ping"}'), 'response');
    expect(await readText(response)).toContain('"result":{}');
  });
});

test('a public provider is asked directly, and its secret follows it to no connector', async () => {
  const provider = await new UpstreamProvider().start();
  const server = await deployment.mockServer(provider.protecting());
  const { tenant, token, start, agentAt } = await office(server.url);
  const first = await start();
  const auth = { type: 'client_credentials', ...MACHINE };
  const agent = await agentAt('notes', server.url, { auth });
  expect(textOf(await agent.call('read'))).toBe('a machine');

  await startConnector(deployment.gatehouse, tenant.proxyUrl, token, [server.url, provider.issuer]);
  await first.stop();
  const again = { auth: { ...auth, clientSecret: undefined } };
  expect(await (await tenant.request('PATCH', '/servers/notes', again)).text()).toContain(
    'needs a clientSecret',
  );
});

describe("a person's account at a private provider", () => {
  const protectedServer = useProtectedServer(deployment);

  test('is linked and refreshed through the connector, and never directly', async () => {
    const { tenant, upstream, notes, person } = await protectedServer();
    const { token } = await tenant.api('POST', '/connectors', { name: 'office' });
    const allowing = (...urls) =>
      startConnector(deployment.gatehouse, tenant.proxyUrl, token, urls);
    const first = await allowing(notes.url, upstream.issuer);
    await tenant.api('PATCH', '/servers/notes', {
      connector: 'office',
      auth: { type: 'personal' },
    });
    const endAccessToken = async () =>
      (await upstream.find(notes.calls.at(-1).headers.authorization.slice(7))).destroy();

    const [ada, bob] = [await person('ada', ['security']), await person('bob')];
    await ada.link();
    expect(textOf(await ada.call())).toBe('ada-at-notes');
    await endAccessToken();
    expect(textOf(await ada.call())).toBe('ada-at-notes');
    expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);

    await Promise.all([first.stop(), allowing(notes.url)]);
    await endAccessToken();
    expect(textOf(await ada.call())).toContain('does not allow');
    expect(JSON.stringify(await bob.link())).toContain('does not allow');
    expect([upstream.grants.length, upstream.errors]).toEqual([2, []]);
  });
});

// Most of their time is spent waiting, so they wait together.
describe('when a connector goes', () => {
  async function withHoldingServer() {
    const { held, options } = holdingServer();
    const server = await deployment.mockServer(options);
    const setup = await office(server.url);
    const connector = await setup.start();
    return { ...setup, held, server, connector, agent: await setup.agentAt('mock', server.url) };
  }

  test.concurrent(
    'a call that it had is unknown, another is not run, and none is repeated',
    async () => {
      const { tenant, start, held, server, connector, agent } = await withHoldingServer();
      const taken = agent.call('write');
      await eventually(() => held[0]);
      await connector.stop('SIGKILL');
      expect(textOf(await taken)).toMatch(/link to its connector was lost.*outcome is unknown/);
      expect(textOf(await agent.call('read'))).toMatch(/office is not connected.*was not run/);
      expect(await outcomesOf(tenant, 2)).toEqual(['unknown', 'not_run']);
      expect(server.calls).toHaveLength(1);

      await start();
      expect(codeOf(await agent.call('read'))).toBe('ok');
      await eventually(() => server.listeners.size === 1);
      const sessions = server.calls.map(({ headers }) => headers['mcp-session-id']);
      expect(sessions).toEqual([expect.any(String), sessions[0]]);
    },
  );

  test.concurrent(
    'its twin takes the calls while it is frozen, and it runs none later',
    async () => {
      const { start, server, connector, agent } = await withHoldingServer();
      const twin = await start();
      connector.child.kill('SIGSTOP');
      const replies = await Promise.all([1, 2, 3, 4].map(() => agent.call('read'))).finally(() =>
        connector.child.kill('SIGCONT'),
      );
      await twin.stop();
      replies.push(await agent.call('read'));
      expect(replies.map(codeOf)).toEqual(Array(5).fill('ok'));
      expect(server.calls).toHaveLength(5);
    },
  );

  test.concurrent(
    'SIGTERM lets calls finish on both transports, and waits for no idle stream',
    async () => {
      const { held, options } = holdingServer();
      const server = await deployment.mockServer(options);
      const older = await olderServer(() => new Promise((resolve) => held.push(resolve)));
      const { start, agentAt } = await office(server.url, older.url);
      const connector = await start();
      const agents = [await agentAt('mock', server.url), await agentAt('older', older.url)];
      const calls = [agents[0].call('write'), agents[1].call('work')];
      await eventually(() => held.length === 2);
      const stopped = connector.stop();
      await eventually(() => connector.output.includes('Stopping') && server.listeners.size === 0);
      for (const finish of held) finish(text('done'));
      expect((await Promise.all(calls)).map(textOf)).toEqual(['done', 'done']);
      expect(await stopped).toBe(0);
      expect(connector.output).not.toContain('cut short');
    },
  );

  test.concurrent(
    'on HTTP+SSE, only a call that it had taken is unknown when it dies',
    async () => {
      let runs = 0;
      const older = await olderServer(() => new Promise(() => runs++));
      const { tenant, start, agentAt } = await office(older.url);
      const connector = await start();
      const agent = await agentAt('older', older.url);
      const taken = agent.call('work');
      await eventually(() => runs);
      connector.child.kill('SIGSTOP');
      const offered = agent.call('work');
      try {
        await eventually(async () => (await tenant.events({ type: 'tool.call' })).length === 2);
      } finally {
        await connector.stop('SIGKILL');
      }
      expect(textOf(await taken)).toContain('outcome is unknown');
      expect(textOf(await offered)).toContain('was not run');
      expect([(await outcomesOf(tenant, 2)).sort(), runs]).toEqual([['not_run', 'unknown'], 1]);
    },
  );

  test.concurrent('a revoked token carries no further call, and ends the command', async () => {
    const { tenant, token, server, connector, agent } = await withHoldingServer();
    expect(codeOf(await agent.call('read'))).toBe('ok');
    await tenant.api('POST', '/connectors/office/revoke');
    expect(textOf(await agent.call('read'))).toContain('was not run');
    expect(server.calls).toHaveLength(1);
    expect([await connector.ended, connector.output]).toEqual([
      4,
      expect.stringContaining('was revoked or replaced'),
    ]);
    const again = runConnector(deployment.gatehouse, tenant.proxyUrl, token, [server.url]);
    expect([await again.ended, again.output]).toEqual([
      4,
      expect.stringContaining('Gatehouse refused GATEHOUSE_CONNECTOR_TOKEN'),
    ]);
  });
});
