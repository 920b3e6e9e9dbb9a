import path from 'node:path';
import { freePort, Program, ROOT } from '../../tools/harness/program.js';

export const referenceServer = (name) =>
  path.join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export async function startEverything(transport = 'streamableHttp', onPort?) {
  const port = onPort ?? (await freePort());
  const args = [
    '--import',
    path.join(ROOT, 'test/support/loopback-only.js'),
    referenceServer('everything'),
    transport,
  ];
  const program = await new Program(process.execPath, args, { env: { PORT: String(port) } }).ready(
    /on port/,
  );
  return { program, port, url: `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}` };
}
