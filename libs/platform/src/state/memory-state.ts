import { LRUCache } from 'lru-cache';
import {
  BUCKETS,
  SharedState,
  type Exceeded,
  type Redemption,
  type Reservation,
  type Ticket,
  type Window,
} from './shared-state.js';

interface Uses {
  total: number;
  readonly buckets: { readonly expiresAt: number; count: number }[];
}

const SWEEP_EVERY_MS = 10_000;
const SHELF = { maxSize: 50_000, sizeCalculation: () => 1, ttl: 1 };

const shelfOf = (key: string): string => key.split('/', 2).join('/');

/** After a limit was lowered, more than the oldest bucket has to expire. */
function roomAt({ total, buckets }: Uses, limit: number): number | undefined {
  let left = total;
  return buckets.find(({ count }) => (left -= count) < limit)?.expiresAt;
}

export class MemoryState extends SharedState {
  // Never evicted early: that would give a caller a fresh window.
  private readonly uses = new Map<string, Uses>();
  /** By the first two parts of their keys, so that a flood displaces only its own tenant's of that kind. */
  private readonly shelves = new Map<string, LRUCache<string, string>>();
  /** Each book's used ids, with their expiry. */
  private readonly books = new Map<string, Map<string, number>>();
  private readonly sweeper = setInterval(() => {
    this.forgetIdleWindows();
    this.forgetExpiredTickets();
    this.forgetExpiredValues();
  }, SWEEP_EVERY_MS).unref();

  constructor(private readonly clock: () => number = () => performance.now()) {
    super();
  }

  reserve<W extends Window>(windows: readonly W[]): Promise<Exceeded<W> | Reservation> {
    const now = this.clock();
    const counted: [uses: Uses, expiresAt: number][] = [];
    for (const window of windows) {
      const { limit, windowMs } = window.rate;
      const uses = this.liveUses(`${window.key}/${windowMs}`, now);
      if (uses.total >= limit)
        return Promise.resolve({ window, retryAfterMs: (roomAt(uses, limit) ?? now) - now });
      const step = windowMs / BUCKETS;
      counted.push([uses, Math.ceil(now / step) * step + windowMs]);
    }
    for (const [uses, expiresAt] of counted) {
      const newest = uses.buckets.at(-1);
      if (newest?.expiresAt === expiresAt) newest.count++;
      else uses.buckets.push({ expiresAt, count: 1 });
      uses.total++;
    }
    const giveBack = (): Promise<void> => {
      for (const [uses, expiresAt] of counted) {
        const bucket = uses.buckets.findLast((one) => one.expiresAt === expiresAt);
        if (!bucket) continue;
        bucket.count--;
        uses.total--;
      }
      return Promise.resolve();
    };
    return Promise.resolve({ giveBack });
  }

  set(key: string, value: string, ttlMs: number): Promise<void> {
    const shelf =
      this.shelves.get(shelfOf(key)) ??
      new LRUCache<string, string>({ ...SHELF, perf: { now: this.clock } });
    this.shelves.set(shelfOf(key), shelf.set(key, value, { ttl: ttlMs }));
    return Promise.resolve();
  }

  renew(key: string, ttlMs: number): Promise<string | undefined> {
    const shelf = this.shelves.get(shelfOf(key));
    const value = shelf?.get(key);
    if (value !== undefined) shelf?.set(key, value, { ttl: ttlMs });
    return Promise.resolve(value);
  }

  delete(key: string): Promise<boolean> {
    const shelf = this.shelves.get(shelfOf(key));
    return Promise.resolve(shelf?.has(key) === true && shelf.delete(key));
  }

  redeem({ book, id, ttlMs, unusedBefore, capacity }: Ticket): Promise<Redemption> {
    const now = this.clock();
    const used = this.books.get(book) ?? new Map<string, number>();
    if ((used.get(id) ?? now) > now) return Promise.resolve('repeat');
    // The record is as old as the process.
    if (unusedBefore < performance.timeOrigin) return Promise.resolve('unknowable');
    if (used.size >= capacity) return Promise.resolve('full');
    this.books.set(book, used.set(id, now + ttlMs));
    return Promise.resolve('first');
  }

  joinPeers(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  isReachable(): Promise<boolean> {
    return Promise.resolve(true);
  }

  close(): void {
    clearInterval(this.sweeper);
  }

  private liveUses(key: string, now: number): Uses {
    let uses = this.uses.get(key);
    if (!uses) this.uses.set(key, (uses = { total: 0, buckets: [] }));
    while (uses.buckets[0] && uses.buckets[0].expiresAt <= now) {
      uses.total -= uses.buckets[0].count;
      uses.buckets.shift();
    }
    return uses;
  }

  private forgetExpiredTickets(): void {
    const now = this.clock();
    for (const [book, used] of this.books) {
      for (const [id, expiresAt] of used) if (expiresAt <= now) used.delete(id);
      if (used.size === 0) this.books.delete(book);
    }
  }

  private forgetExpiredValues(): void {
    for (const [name, shelf] of this.shelves) {
      shelf.purgeStale();
      if (shelf.size === 0) this.shelves.delete(name);
    }
  }

  private forgetIdleWindows(): void {
    const now = this.clock();
    for (const key of this.uses.keys()) {
      if (this.liveUses(key, now).total === 0) this.uses.delete(key);
    }
  }
}
