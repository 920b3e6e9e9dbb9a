import { LRUCache } from 'lru-cache';
import type { Rate } from '#libs/base/units';
import type { Database } from '#libs/database';
import type { Reservation, SharedState } from '#libs/platform/state';
import {
  fullWindowOf,
  wholeSeconds,
  type FullWindow,
  type RateWindow,
  type Refusal,
} from '#libs/policy/engine';
import type { LockedTransactions } from './locked-transactions.js';
import { isLong, lockOf, LongWindows } from './long-windows.js';
import { reserveShortWindows } from './short-windows.js';

export interface RequestWindow extends RateWindow {
  readonly rule: string;
  readonly whose: string;
}

interface RequestRates {
  readonly perCaller: Rate;
  readonly quota: Rate | undefined;
  readonly byDefault: Rate;
}

const MAX_FULL_WINDOWS = 10_000;
/** Short, since the database's clock may step and make room sooner. */
const REMEMBER_FULL_MS = 5000;

/** They count every request, refused ones too. Both are spent together, so one caller's flood costs its tenant nothing. */
export const requestWindows = (
  callerId: string,
  address: string,
  { perCaller, quota, byDefault }: RequestRates,
): RequestWindow[] => [
  {
    key: `caller/${callerId}/${address}`,
    rate: perCaller,
    rule: 'limits.perCaller',
    whose: 'this caller (limits.perCaller)',
  },
  {
    key: 'tenant',
    rate: quota ?? byDefault,
    rule: quota ? 'quotas.rate' : 'GATEHOUSE_TENANT_RATE',
    whose: quota ? 'this tenant (its quota)' : 'this tenant (GATEHOUSE_TENANT_RATE)',
  },
];

export const overRequestLimit = ({
  window: { rule, rate, whose },
  retryAfterMs,
}: FullWindow<RequestWindow>): Required<Omit<Refusal, 'forLog' | 'link'>> => ({
  code: 'rate_limited',
  reason: `it is over the limit of ${rate.text} requests for ${whose}`,
  rule,
  rate: rate.text,
  retryAfterSeconds: wholeSeconds(retryAfterMs),
});

/** Counts requests as they arrive: in the shared state for short windows, in PostgreSQL for long ones. */
export class RequestLimiter {
  /** When each long window that was found full has room, so that a flood does not reach the database. */
  private readonly roomAt = new LRUCache<string, number>({
    max: MAX_FULL_WINDOWS,
    ttl: REMEMBER_FULL_MS,
  });

  constructor(
    private readonly state: SharedState,
    private readonly database: Database,
    private readonly transactions: LockedTransactions,
  ) {}

  /** Counts one use in every window, or in none if one is full. Only the short ones can be given back. */
  reserve<W extends RateWindow>(
    tenantId: string,
    windows: readonly W[],
  ): Promise<FullWindow<W> | Reservation> {
    return windows.some(isLong)
      ? this.reserveInBoth(tenantId, windows)
      : reserveShortWindows(this.state, tenantId, windows);
  }

  /** The short ones go first, since no transaction may wait for Redis. */
  private async reserveInBoth<W extends RateWindow>(
    tenantId: string,
    windows: readonly W[],
  ): Promise<FullWindow<W> | Reservation> {
    const long = windows.filter(isLong);
    const nameOf = (window: W): string => `${lockOf(tenantId, window)}/${window.rate.limit}`;
    for (const window of long) {
      const retryAfterMs = (this.roomAt.get(nameOf(window)) ?? 0) - performance.now();
      if (retryAfterMs > 0) return { window, retryAfterMs };
    }

    // A window's row may have room where a record has none, and each retry would then cost a use.
    const fault = await this.database.knownFault();
    if (fault) throw fault;

    const reserved = await reserveShortWindows(this.state, tenantId, windows);
    if ('window' in reserved) return reserved;
    const full = await this.transactions
      .run(tenantId, { names: long.map((window) => lockOf(tenantId, window)) }, async (tx) => {
        const stored = await LongWindows.read(tx, long);
        if (stored.full.length === 0) await stored.count(long);
        return fullWindowOf(long, { fullWindows: stored.full });
      })
      .catch(async (error: unknown) => {
        await reserved.giveBack();
        throw error;
      });
    if (!full) return reserved;
    this.roomAt.set(nameOf(full.window), performance.now() + full.retryAfterMs);
    await reserved.giveBack();
    return full;
  }
}
