import { isUsable, type Caller } from '#libs/auth/identity';
import type { Credential, Snapshot } from '../tenants/snapshot.js';

/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function usableKey(tenant: Snapshot, keyHash: string): Credential | undefined {
  const key = tenant.credentials.get(keyHash);
  return key && isUsable(key) ? key : undefined;
}

export const callerOfKey = (tenant: Snapshot, keyHash: string): Caller | undefined =>
  usableKey(tenant, keyHash)?.caller;

/** When a stream that is opened with the key ends, even if the database is down by then. */
export const streamEndOf = ({ expiresAt }: Credential): number | undefined =>
  expiresAt ? Math.min(expiresAt.getTime(), Date.now() + LONGEST_TIMER_MS) : undefined;
