import { hash } from 'node:crypto';
import type { TenantTransaction, UseBucket } from '#libs/database';
import type { FullWindow, RateWindow } from '#libs/policy/engine';
import { addUse, markFuture, msUntilRoom } from './use-buckets.js';

type Buckets = readonly UseBucket[];

const LONG_FROM_MS = 3_600_000;

/** Whether the window is kept in PostgreSQL. */
export const isLong = ({ rate }: RateWindow): boolean => rate.windowMs >= LONG_FROM_MS;

const keyOf = ({ key, rate }: RateWindow): string =>
  hash('sha256', `${key}/${rate.windowMs}`, 'base64url');

/** By name, since its row may not exist yet. */
export const lockOf = (tenantId: string, window: RateWindow): string =>
  `window/${tenantId}/${keyOf(window)}`;

/** Some long windows as one transaction finds them. To count in them, it must have held their locks since before. */
export class LongWindows {
  readonly full: FullWindow[] = [];
  private readonly buckets = new Map<string, Buckets>();
  private now = 0;

  private constructor(
    private readonly tx: TenantTransaction,
    private readonly isLocked: boolean,
  ) {}

  static async read(
    tx: TenantTransaction,
    windows: readonly RateWindow[],
    isLocked = true,
  ): Promise<LongWindows> {
    const found = new LongWindows(tx, isLocked);
    if (windows.length > 0) await found.load(windows);
    return found;
  }

  async count(windows: readonly RateWindow[]): Promise<void> {
    for (const window of windows) {
      const buckets = this.buckets.get(keyOf(window));
      if (!buckets) throw new Error('a check counts in a window that it has not asked for');
      await this.save(window, addUse(buckets, this.now, window.rate.windowMs));
    }
  }

  /** The database's clock is used, as the proxies' clocks may differ. */
  private async load(windows: readonly RateWindow[]): Promise<void> {
    const [{ now, rows }] = await this.tx.manager.query<
      [{ now: Date; rows: Record<string, Buckets> | null }]
    >(
      `SELECT clock_timestamp() AS now, json_object_agg(key, buckets) AS rows
       FROM rate_windows WHERE tenant_id = $1 AND key = ANY ($2)`,
      [this.tx.tenantId, windows.map(keyOf)],
    );
    this.now = now.getTime();
    for (const window of windows) {
      const stored = rows?.[keyOf(window)] ?? [];
      const buckets = markFuture(stored, this.now);
      this.buckets.set(keyOf(window), buckets);
      const retryAfterMs = msUntilRoom(buckets, this.now, window.rate);
      if (retryAfterMs > 0) this.full.push({ window, retryAfterMs });
      if (buckets !== stored && this.isLocked) await this.save(window, buckets);
    }
  }

  private async save(window: RateWindow, buckets: Buckets): Promise<void> {
    await this.tx.manager.query(
      `INSERT INTO rate_windows AS w (tenant_id, key, window_ms, buckets, ends_at)
       VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant_id, key) DO UPDATE
         SET buckets = excluded.buckets, ends_at = greatest(w.ends_at, excluded.ends_at)`,
      [
        this.tx.tenantId,
        keyOf(window),
        window.rate.windowMs,
        JSON.stringify(buckets),
        new Date(this.now + window.rate.windowMs),
      ],
    );
  }
}

/**
 * Removes the windows that are over at `now`, and brings back an end that a wrong clock put far
 * ahead. It passes over rows in use, so that it cannot deadlock with a spending.
 */
export async function pruneLongWindows(
  { manager, tenantId }: TenantTransaction,
  now: Date,
): Promise<void> {
  const rowsThat = (condition: string): string => `tenant_id = $1 AND key IN (
    SELECT key FROM rate_windows WHERE tenant_id = $1 AND ${condition} FOR UPDATE SKIP LOCKED)`;
  const latestEnd = `$2::timestamptz + window_ms * interval '1 ms'`;
  await manager.query(`DELETE FROM rate_windows WHERE ${rowsThat('ends_at <= $2')}`, [
    tenantId,
    now,
  ]);
  // The margin spares the rows that were used since `now` was read.
  await manager.query(
    `UPDATE rate_windows SET ends_at = ${latestEnd} + interval '1 hour'
     WHERE ${rowsThat(`ends_at > ${latestEnd} + interval '1 hour'`)}`,
    [tenantId, now],
  );
}
