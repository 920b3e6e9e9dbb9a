import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { StdioTransport } from './stdio.js';

const EXITS_ON_ORDER = `process.stdin.on('data', (data) => data.includes('!') && process.exit(1))`;

it('a request that a process may have read before it ended is never taken for unsent', async () => {
  const child = spawn(process.execPath, ['-e', EXITS_ON_ORDER]);
  const exited = once(child, 'exit').then(() => 'exited');
  const launched = Promise.resolve({ stdin: child.stdin, stdout: child.stdout, exited });
  const transport = new StdioTransport(launched, 100, { lost() {} });
  const large = 'x'.repeat(2 ** 21);
  // Node joins the writes that wait behind the first, and fails them as one.
  const [, order] = await Promise.all(
    [large, '!', large].map((text) => transport.send({ text }).catch((error) => error)),
  );
  await exited;
  expect(order.kind).toBe('outcome_unknown');
});
