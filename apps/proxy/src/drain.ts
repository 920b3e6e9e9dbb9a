import { setTimeout as sleep } from 'node:timers/promises';
import type { InFlightMap } from '#libs/base/hot-path';
import type { ConnectorSockets } from './connectors/sockets.js';
import type { Exchange } from './exchange/exchange.js';
import type { Services } from './services.js';

const LOOK_EVERY_MS = 10;
/** For calls that were cut short to answer, and to record that. */
const LAST_WORDS_MS = 1000;

async function until(isDone: () => boolean, withinMs: number): Promise<void> {
  const deadline = performance.now() + withinMs;
  while (!isDone() && performance.now() < deadline) await sleep(LOOK_EVERY_MS);
}

/** Ends a proxy's service without failing a call that can finish in time. */
export async function drain(
  services: Services,
  underWay: InFlightMap<Exchange>,
  sockets: ConnectorSockets,
): Promise<void> {
  const { config, connections, approvals, sessions, tasks, tunnels } = services;
  // `/readyz` now says 503, and a balancer needs time to notice.
  connections.stopKeepingAlive();
  await sleep(config.drainDelayMs);

  connections.stopAccepting();
  approvals.close();
  sockets.drain();
  const isEmpty = (): boolean => {
    // A stream may still be opened on a connection that was accepted before.
    sessions.stopListening();
    connections.closeQuiet();
    return underWay.size === 0 && connections.size === 0;
  };
  await until(() => isEmpty() && !tunnels.isRelaying, config.drainTimeoutMs);
  tunnels.stopRelaying();

  // Before their connections close, since it takes a request to cancel a task.
  await tasks.stop();
  // Calls that are still running now fail, and are recorded as such.
  await sessions.close();
  await until(isEmpty, LAST_WORDS_MS);
  connections.closeAll();
  // These use a connection that their session had already let go of.
  for (const exchange of underWay) exchange.cancel();
  await until(() => underWay.size === 0, LAST_WORDS_MS);
  await sockets.close();
}
