import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { say, serve } from './demo/serve.js';
import { demoServerAt, SERVERS } from './demo/servers.js';

/** An ordinary MCP server that knows nothing of Gatehouse, for the demo and the manual. */
const notes = new Map([['plan', 'Ship on Friday.']]);

function notesServer(): McpServer {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  const inputSchema = { name: z.string().meta({ examples: ['plan'] }) };
  server.registerTool(
    'read_note',
    { description: 'Reads a note.', inputSchema, annotations: { readOnlyHint: true } },
    ({ name }) => say(notes.get(name) ?? 'There is no such note.'),
  );
  server.registerTool(
    'delete_note',
    { description: 'Deletes a note.', inputSchema, annotations: { destructiveHint: true } },
    ({ name }) => say(notes.delete(name) ? 'Deleted.' : 'There is no such note.'),
  );
  return server;
}

const port = Number(process.argv[2] ?? 4000);
// The guides also use the made-up company's servers, such as /billing.
await serve(port, (path) =>
  Object.hasOwn(SERVERS, path.slice(1)) ? demoServerAt(path) : notesServer(),
);
console.log(`The example server is ready at http://127.0.0.1:${port}/mcp`);
