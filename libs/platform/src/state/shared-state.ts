import { describeError } from '#libs/platform/log';
import type { Rate } from '#libs/base/units';
import type { Peers } from './peers.js';

export interface Window {
  readonly key: string;
  readonly rate: Rate;
}

export interface Exceeded<W extends Window> {
  readonly window: W;
  readonly retryAfterMs: number;
}

export interface Reservation {
  /** Call it once at most. It never rejects: a use that cannot be given back stays counted. */
  giveBack(): Promise<void>;
}

/**
 * A window remembers its uses in at most this many buckets. A use counts until the end of its
 * bucket, so it may be remembered a thousandth of the window too long, and never too briefly.
 */
export const BUCKETS = 1000;

/** Something that may be used once, such as a token's id. */
export interface Ticket {
  /** Ids are unique within a book, and each book has its own capacity. */
  readonly book: string;
  readonly id: string;
  /** It is remembered for this long, and never evicted before. */
  readonly ttlMs: number;
  /** It cannot have been used before this time, in milliseconds since 1970. */
  readonly unusedBefore: number;
  readonly capacity: number;
}

/** `unknowable`: it may have been used before the record began, or began again after a loss. */
export type Redemption = 'first' | 'repeat' | 'unknowable' | 'full';

export class StateUnavailable extends Error {}

export function unavailable(cause: unknown): never {
  throw new StateUnavailable(`Redis is unavailable: ${describeError(cause)}`, { cause });
}

/** After a failover the old primary may keep its connections, as a replica. */
export const isDemoted = ({ message }: Error): boolean => message.includes('READONLY');

/** Short-lived state that all proxies share. Losing it loses no record. */
export abstract class SharedState {
  /** Counts one use in every window, or in none if one of them is full. The windows slide. */
  async spend<W extends Window>(windows: readonly W[]): Promise<Exceeded<W> | undefined> {
    const reserved = await this.reserve(windows);
    return 'giveBack' in reserved ? undefined : reserved;
  }

  /** The same, for a use that may have to be given back. */
  abstract reserve<W extends Window>(windows: readonly W[]): Promise<Exceeded<W> | Reservation>;
  /** The key begins with a kind and a tenant, as in `session/{tenant}/…`. */
  abstract set(key: string, value: string, ttlMs: number): Promise<void>;
  /** Reads a value, and keeps it for another `ttlMs`. */
  abstract renew(key: string, ttlMs: number): Promise<string | undefined>;
  /** Says whether the value was there. Of several who race, one alone is told so. */
  abstract delete(key: string): Promise<boolean>;
  /** Of several who race with one ticket, one alone is `first`. */
  abstract redeem(ticket: Ticket): Promise<Redemption>;
  /** There are none where the state is one process's own. */
  abstract joinPeers(): Promise<Peers | undefined>;
  abstract isReachable(): Promise<boolean>;
  abstract close(): void;
}
