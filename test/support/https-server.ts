import { once } from 'node:events';
import { createServer } from 'node:https';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

/** The official SDK's server, without sessions. Its tool names the client's certificate. */
export async function answerAsSdk(request, response) {
  const name = request.socket.getPeerCertificate().subject?.CN ?? 'nobody';
  const server = new McpServer({ name: 'erp', version: '1' });
  server.registerTool('whoami', {}, () => ({ content: [{ type: 'text', text: name }] }));
  const transport = new StreamableHTTPServerTransport({});
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

/** Starts HTTPS servers that end with the file. `seen` has the requests that got past the handshake. */
export function useHttpsServers() {
  const servers = [];
  afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));
  return async (options, answer = answerAsSdk) => {
    const seen = [];
    const server = createServer(options, (request, response) => {
      const { url, headers, socket } = request;
      seen.push({ url, headers, client: socket.getPeerCertificate().subject?.CN });
      void answer(request, response);
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const origin = `https://127.0.0.1:${server.address().port}`;
    return { server, seen, origin, url: `${origin}/mcp` };
  };
}
