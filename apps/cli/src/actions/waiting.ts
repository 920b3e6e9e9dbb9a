import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '#libs/api-client';
import { exitOf } from '../terminal/report-failure.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const OUTAGE_MS = 60_000;

/** Repeats a read for a minute while Gatehouse is unavailable, so that a restart ends no long wait. */
export async function retryDuringOutage<T>(
  read: () => Promise<T>,
  onOutage?: () => void,
): Promise<T> {
  const deadline = Date.now() + OUTAGE_MS;
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await read();
    } catch (error) {
      const mayPass = error instanceof ApiError && exitOf(error) === 'unavailable';
      if (!mayPass || Date.now() > deadline) throw error;
      if (isFirst) onOutage?.();
      await sleep(LONGEST_PAUSE_MS);
    }
  }
}

/** Reads a job until it no longer runs. */
export async function finished<Job extends { status: string }>(
  job: Job,
  read: () => Promise<Job>,
): Promise<Job> {
  let latest = job;
  for (let pause = FIRST_PAUSE_MS; latest.status === 'running'; pause *= 1.5) {
    await sleep(Math.min(pause, LONGEST_PAUSE_MS));
    latest = await retryDuringOutage(read);
  }
  return latest;
}
