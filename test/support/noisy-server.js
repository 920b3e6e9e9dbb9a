// A stdio MCP server that writes to its output what a call tells it to.
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const instance = randomUUID();
const write = (text) => process.stdout.write(text);
// In the order of the TypeScript SDK, where the id comes last.
const answer = (id, result) => write(`${JSON.stringify({ result, jsonrpc: '2.0', id })}\n`);

async function run(id, { print = '', waitMs = 0, glued = '', padding = 0, silent, exit }) {
  write(print.replaceAll('$ID', id).replaceAll('$TOKEN', process.env.SERVICE_TOKEN));
  await sleep(waitMs);
  if (silent) return;
  write(glued);
  answer(id, { content: [{ type: 'text', text: instance + ' '.repeat(padding) }] });
  if (exit) process.stdout.write('', () => process.exit(0));
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/call') void run(id, params.arguments);
  else if (method === 'tools/list')
    answer(id, { tools: [{ name: 'run', inputSchema: { type: 'object' } }] });
  else if (method === 'initialize')
    answer(id, { protocolVersion: '2025-06-18', capabilities: { tools: {} } });
  else if (id !== undefined) answer(id, {});
});
