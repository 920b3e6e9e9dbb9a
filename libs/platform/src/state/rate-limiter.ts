import { LRUCache } from 'lru-cache';
import { Batcher } from '#libs/base/async';
import type { Database } from '#libs/database';
import { isLong, spendInLongWindows } from './long-windows.js';
import type { Exceeded, SharedState, Window } from './shared-state.js';

interface Spending {
  readonly windows: readonly Window[];
  exceeded?: Exceeded<Window>;
}

const MAX_SPENDINGS = 100;
const MAX_TENANTS = 5000;
const MAX_FULL_WINDOWS = 10_000;
/** Short, since the database's clock may step and make room sooner. */
const REMEMBER_FULL_MS = 5000;

const nameOf = ({ key, rate }: Window): string => `${key}/${rate.windowMs}/${rate.limit}`;

/** Counts uses in a tenant's windows: the short ones in the shared state, the long ones in PostgreSQL. */
export class RateLimiter {
  /** One transaction at a time for each tenant, so that a burst cannot take the whole pool. */
  private readonly batchers = new LRUCache<string, Batcher<Spending, void>>({ max: MAX_TENANTS });
  /** When each long window that was found full has room, so that a flood does not reach the database. */
  private readonly roomAt = new LRUCache<string, number>({
    max: MAX_FULL_WINDOWS,
    maxSize: MAX_FULL_WINDOWS * 500,
    sizeCalculation: (_, name) => name.length,
    ttl: REMEMBER_FULL_MS,
  });

  constructor(
    private readonly state: SharedState,
    private readonly database: Database,
  ) {}

  /** Counts one use in every window, or in none if one of them is full. Each key names the tenant. */
  spend<W extends Window>(
    tenantId: string,
    windows: readonly W[],
  ): Promise<Exceeded<W> | undefined> {
    return windows.some(isLong) ? this.spendInBoth(tenantId, windows) : this.state.spend(windows);
  }

  /** The short ones go first and may be given back, since no transaction may wait for Redis. */
  private async spendInBoth<W extends Window>(
    tenantId: string,
    windows: readonly W[],
  ): Promise<Exceeded<W> | undefined> {
    const [long, short] = [windows.filter(isLong), windows.filter((window) => !isLong(window))];
    for (const window of long) {
      const retryAfterMs = (this.roomAt.get(nameOf(window)) ?? 0) - performance.now();
      if (retryAfterMs > 0) return { window, retryAfterMs };
    }

    // A window's row may have room where a record has none, and each retry would then cost a use.
    const fault = await this.database.knownFault();
    if (fault) throw fault;

    const reserved = short.length > 0 ? await this.state.reserve(short) : undefined;
    if (reserved && 'window' in reserved) return reserved;
    const spending: Spending = { windows: long };
    try {
      await this.batcherOf(tenantId).add(spending);
    } catch (error) {
      await reserved?.giveBack();
      throw error;
    }
    const exceeded = spending.exceeded as Exceeded<W> | undefined;
    if (!exceeded) return undefined;
    this.roomAt.set(nameOf(exceeded.window), performance.now() + exceeded.retryAfterMs);
    await reserved?.giveBack();
    return exceeded;
  }

  private batcherOf(tenantId: string): Batcher<Spending, void> {
    const batcher =
      this.batchers.get(tenantId) ??
      new Batcher<Spending, void>(async (batch) => {
        const all = batch.map(({ windows }) => windows);
        const outcomes = await this.database.forTenant(tenantId, (tx) =>
          spendInLongWindows(tx, all),
        );
        batch.forEach((spending, index) => (spending.exceeded = outcomes[index]));
      }, MAX_SPENDINGS);
    this.batchers.set(tenantId, batcher);
    return batcher;
  }
}
