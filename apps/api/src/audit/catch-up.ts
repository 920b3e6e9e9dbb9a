import { setTimeout as sleep } from 'node:timers/promises';
import { hasIntakeAfter, isChainedUpTo, lastIntakePosition } from '#libs/audit';
import type { JobQueue } from '#libs/platform/queue';
import type { Actor } from '../access/actor.js';
import type { TenantStore } from '../store/tenant-store.js';

const POLL_MS = 25;
const LONGEST_MS = 1000;
/** With this many events arriving meanwhile, no answer is up to date for long, so a prompt one is better. */
const BUSY = { afterMs: 100, events: 20 };

/** So that someone who has just made a call finds it. Without a worker, the wait is given up. */
export async function letChainCatchUp(
  store: TenantStore,
  jobs: JobQueue,
  actor: Actor,
): Promise<void> {
  const position = await store.read(actor, lastIntakePosition);
  if (position === undefined) return;
  const start = Date.now();
  const hasWaitedEnough = (): Promise<boolean> =>
    store.read(
      actor,
      async (tx) =>
        (await isChainedUpTo(tx, position)) ||
        (Date.now() - start >= BUSY.afterMs && (await hasIntakeAfter(tx, position, BUSY.events))),
    );
  do {
    jobs.wake('chain', { tenantId: actor.tenantId });
    await sleep(POLL_MS);
  } while (Date.now() - start < LONGEST_MS && !(await hasWaitedEnough()));
}
