// A stdio MCP server that misbehaves on request. Its arguments only mark it in the process list.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';

const instance = randomUUID();
const write = (text) => process.stdout.write(text);
const say = (text) => ({ content: [{ type: 'text', text }] });
let initialized = false;

const tools = {
  whoami: () => say(instance),
  echo: (line) => say(line),
  chatty: () => write('a log line in the wrong place\n') && say('fine'),
  garbage: (line) => void write(`{"jsonrpc":"2.0","id":${JSON.parse(line).id},"result":{]\n`),
  endless: () => void write('x'.repeat(3 * 2 ** 20)),
  exit: () => process.exit(3),
  leak() {
    const armour = (edge) => `-----${edge} PRIVATE KEY-----`;
    console.error(
      `token is ${process.env.SERVICE_TOKEN}\u001b[2J\n${armour('BEGIN')}\nbody-of-the-key\n${armour('END')}\nlast line`,
    );
    return say(`${process.env.SERVICE_TOKEN} ${process.env.GREETING}`);
  },
  fork() {
    spawn('sh', ['-c', 'sleep 120; : "$0"', process.argv[2]], { detached: true, stdio: 'ignore' });
    return say('forked');
  },
};

function answer({ method, params }, line) {
  if (method === 'tools/list')
    return { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) };
  if (method === 'tools/call') return tools[params.name](line);
  if (method !== 'initialize') return undefined;
  if (initialized) process.exit(4);
  initialized = true;
  return {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'unruly', version: '1' },
  };
}

write('A banner, before anything else\n');
createInterface({ input: process.stdin }).on('line', (line) => {
  const message = JSON.parse(line);
  const result = answer(message, line);
  if (result) write(`${JSON.stringify({ jsonrpc: '2.0', id: message.id, result })}\r\n`);
});
// It does not end with its input either.
setTimeout(() => process.exit(), 120_000);
