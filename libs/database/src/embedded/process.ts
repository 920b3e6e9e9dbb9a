import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Backend } from './backend.js';
import { Client } from './bridge.js';
import { clusterIn, createCluster, syncIfNewHere } from './cluster.js';
import { openEngine } from './engine.js';
import { faultOf, fatalErrorFrame } from './fault.js';
import type { EmbeddedReport } from './launch.js';
import { lockDirectory } from './lock.js';

const VACUUM_EVERY_MS = 60_000;

const [dataDir = '', socketDir = '', mode] = process.argv.slice(2);
const clients = new Set<Socket>();

function report(message: EmbeddedReport): void {
  if (process.connected) process.send?.(message);
}

/** As in PostgreSQL, nothing in memory is trusted after this. The parent starts a process that recovers from the log. */
function crash(cause: string): never {
  const fault = faultOf(cause);
  report({ fault });
  for (const client of clients) client.write(fatalErrorFrame(fault));
  process.exit(1);
}

/** After a kill, the previous database process needs a moment to notice and close. */
async function awaitLock(): Promise<void> {
  for (let attempt = 0; !(await lockDirectory(dataDir, 'database.lock')); attempt++) {
    if (attempt === 100) throw new Error('another process has it open');
    await sleep(100);
  }
}

async function serve(): Promise<void> {
  const parentGone = process.connected && once(process, 'disconnect');
  await awaitLock();
  if (mode === 'create' && !existsSync(clusterIn(dataDir))) await createCluster(dataDir);
  await syncIfNewHere(dataDir);
  const backend = new Backend(await openEngine(clusterIn(dataDir), crash), crash);
  process.on('message', (_, handle) => {
    const socket = handle as Socket | undefined;
    if (!socket) return;
    clients.add(socket);
    void new Client(socket, backend).serve().finally(() => clients.delete(socket));
  });

  // PGlite has no background processes, so nothing else would do this.
  setInterval(() => void backend.maintain(), VACUUM_EVERY_MS);
  let lastSeen = Date.now();
  setInterval(() => {
    if (Date.now() < lastSeen) void backend.afterClockSteppedBack();
    lastSeen = Date.now();
  }, 250);
  report({});
  await parentGone;
  // A parent that was killed could not.
  rmSync(socketDir, { recursive: true, force: true });
  await backend.close();
}

// Ctrl-C reaches the whole process group, but the apps must finish before their database does.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

try {
  await serve();
  process.exit(0);
} catch (error) {
  crash(error instanceof Error ? error.message : JSON.stringify(error));
}
