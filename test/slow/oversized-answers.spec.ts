import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { text, TOOLS } from '../support/mock-server.js';
import { RawAgent, textOf } from '../support/raw-agent.js';

const deployment = useDeployment({ GATEHOUSE_MAX_RESPONSE_SIZE: '1MiB' });

test('on HTTP+SSE, an answer over the size limit fails no other call, nor its server', async () => {
  const transports = new Map();
  let finish;
  const http = createServer(async (request, response) => {
    const session = new URL(request.url, 'http://localhost').searchParams.get('sessionId');
    if (session) return transports.get(session).handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(405).end();
    const server = new Server({ name: 'old', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
      params.name === 'read'
        ? text('é'.repeat(2 ** 20))
        : new Promise((resolve) => (finish = resolve)),
    );
    const transport = new SSEServerTransport('/message', response);
    transports.set(transport.sessionId, transport);
    await server.connect(transport);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  try {
    const tenant = await deployment.signUp();
    const url = `http://127.0.0.1:${http.address().port}/sse`;
    const { proxyUrl } = await tenant.api('POST', '/servers', { name: 'old', url });
    const { apiKey } = await tenant.addAgent('admin');
    const agent = await new RawAgent(proxyUrl, apiKey).initialize();

    const slow = agent.call('write');
    await eventually(() => finish);
    expect(textOf(await agent.call('read'))).toMatch(/size limit of 1 MiB.*outcome is unknown/);
    finish(text('written'));
    expect(textOf(await slow)).toBe('written');
    await eventually(async () => (await tenant.events({ type: 'tool.result' })).length === 2);
    expect((await tenant.api('GET', '/servers/old')).lastError).toBeNull();
  } finally {
    http.close().closeAllConnections();
  }
});
