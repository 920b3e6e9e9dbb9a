// The official SDK's server, on the private network. It prints each call as it arrives.
import { randomUUID } from 'node:crypto';
import { writeSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

function build() {
  const server = new McpServer({ name: 'private', version: '1' });
  const inputSchema = { n: z.number(), ms: z.number() };
  server.registerTool('work', { inputSchema }, async ({ n, ms }) => {
    writeSync(1, `saw ${n}\n`);
    await sleep(ms);
    return { content: [{ type: 'text', text: `did ${n}` }] };
  });
  return server;
}

const sessions = new Map();
const { hostname, port } = new URL(process.argv[2]);
createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  let transport = sessions.get(request.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await build().connect(transport);
  }
  await transport.handleRequest(request, response);
}).listen(Number(port), hostname, () => console.log('The server is ready'));
