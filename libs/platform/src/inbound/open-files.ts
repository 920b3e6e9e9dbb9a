import { readFile } from 'node:fs/promises';

/** For the database, Redis, threads and the like. */
const OWN_FILES = 200;
const MOST = 50_000;
/** Where the system does not say. macOS allows about as many. */
const ASSUMED_FILES = 10_000;

/** How many clients the open-file limit has room for, if each causes one connection to a server. */
export async function connectionsThatFit(): Promise<number> {
  const limits = await readFile('/proc/self/limits', 'utf8').catch(() => '');
  const files = Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? ASSUMED_FILES);
  return Math.max(16, Math.min(MOST, Math.floor((files - OWN_FILES) / 2)));
}
