import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 2000;

/**
 * While its backend is down, BullMQ's `close` waits for it to return. Giving up loses nothing: the
 * work is in the database, and a sweep finds it again.
 */
export async function closedOrAbandoned(closing: Promise<unknown>): Promise<void> {
  await Promise.race([closing, sleep(TIMEOUT_MS, undefined, { ref: false })]);
}
