import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

/**
 * Takes a named lock in a directory until this process ends, or says that a live process has it.
 * The lock is a listening socket, so one left by a killed process is known to be stale at once.
 */
export function lockDirectory(directory: string, name: string): Promise<boolean> {
  return atSocket(directory, name, async (socket) => {
    if (!(await bind(socket))) {
      if (await answers(socket)) return false;
      await rm(socket, { force: true });
      if (!(await bind(socket))) return false;
    }
    process.once('exit', () => rmSync(path.join(directory, name), { force: true }));
    return true;
  });
}

/** Whether a live process has the lock. It changes nothing in the directory. */
export function isLocked(directory: string, name: string): Promise<boolean> {
  return atSocket(directory, name, answers);
}

/** A socket's path is limited to about 100 bytes, so it is reached through a short link. */
async function atSocket(
  directory: string,
  name: string,
  work: (socket: string) => Promise<boolean>,
): Promise<boolean> {
  const shortcut = await mkdtemp(path.join(tmpdir(), 'gatehouse-'));
  try {
    await symlink(directory, path.join(shortcut, 'in'));
    return await work(path.join(shortcut, 'in', name));
  } finally {
    await rm(shortcut, { recursive: true });
  }
}

async function bind(socket: string): Promise<boolean> {
  try {
    await once(
      net
        .createServer((client) => client.destroy())
        .unref()
        .listen(socket),
      'listening',
    );
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
    throw error;
  }
}

async function answers(socket: string): Promise<boolean> {
  const client = net.connect(socket);
  try {
    await once(client, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    client.destroy();
  }
}
