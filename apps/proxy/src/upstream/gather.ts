import { setTimeout as sleep } from 'node:timers/promises';
import type { RegisteredServer } from '../tenants/snapshot.js';

/** How long the combined URL waits for any one server. */
export const GATHER_TIMEOUT_MS = 2500;

/** Asks all the servers at once. One that fails or is late gives nothing, and delays no further. */
export async function gather<T>(
  servers: readonly RegisteredServer[],
  ask: (server: RegisteredServer) => Promise<T>,
  timeoutMs = GATHER_TIMEOUT_MS,
): Promise<Map<RegisteredServer, T>> {
  const answers = new Map<RegisteredServer, T>();
  const asked = Promise.allSettled(
    servers.map(async (server) => answers.set(server, await ask(server))),
  );
  const done = new AbortController();
  await Promise.race([asked, sleep(timeoutMs, undefined, { signal: done.signal })]);
  done.abort();
  return new Map(
    servers
      .filter((server) => answers.has(server))
      .map((server) => [server, answers.get(server) as T]),
  );
}
