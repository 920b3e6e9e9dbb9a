import { hash } from 'node:crypto';
import type { RateWindow, TenantTransaction, UseBucket } from '#libs/database';
import type { Exceeded, Window } from './shared-state.js';
import { addUse, markFuture, msUntilRoom } from './use-buckets.js';

type Row = Pick<RateWindow, 'key' | 'buckets'>;

const LONG_FROM_MS = 3_600_000;

/** Whether the window is kept in PostgreSQL. */
export const isLong = ({ rate }: Window): boolean => rate.windowMs >= LONG_FROM_MS;

const keyOf = ({ key, rate }: Window): string =>
  hash('sha256', `${key}/${rate.windowMs}`, 'base64url');

/**
 * Decides the spendings in order. Each counts one use in all of its windows, or in none if one is
 * full. The windows stay locked until the transaction ends, and a rollback gives the uses back.
 */
export async function spendInLongWindows<W extends Window>(
  tx: TenantTransaction,
  spendings: readonly (readonly W[])[],
): Promise<(Exceeded<W> | undefined)[]> {
  const keyed = spendings.map((all) => all.map((window) => ({ window, key: keyOf(window) })));
  const lengths = new Map(keyed.flat().map(({ key, window }) => [key, window.rate.windowMs]));
  const { now, rows } = await lockAndRead(tx, [...lengths.keys()]);
  const stored = new Map(rows.map(({ key, buckets }) => [key, buckets]));
  const current = new Map(rows.map(({ key, buckets }) => [key, markFuture(buckets, now)]));
  const bucketsOf = (key: string): readonly UseBucket[] => current.get(key) ?? [];

  const outcomes = keyed.map((windows) => {
    const [longestWait] = windows
      .map(({ window, key }) => ({
        window,
        retryAfterMs: msUntilRoom(bucketsOf(key), now, window.rate),
      }))
      .sort((a, b) => b.retryAfterMs - a.retryAfterMs);
    if (longestWait?.retryAfterMs) return longestWait;
    for (const { window, key } of windows)
      current.set(key, addUse(bucketsOf(key), now, window.rate.windowMs));
    return undefined;
  });

  const changed = [...current]
    .filter(([key, buckets]) => buckets !== stored.get(key))
    .map(([key, buckets]) => ({ key, buckets, ms: lengths.get(key) }));
  if (changed.length > 0)
    await tx.manager.query(
      `INSERT INTO rate_windows AS w (tenant_id, key, window_ms, buckets, ends_at)
       SELECT $1, key, ms, buckets, $3::timestamptz + ms * interval '1 ms'
       FROM jsonb_to_recordset($2) AS changed (key text, ms integer, buckets jsonb)
       ON CONFLICT (tenant_id, key) DO UPDATE
         SET buckets = excluded.buckets, ends_at = greatest(w.ends_at, excluded.ends_at)`,
      [tx.tenantId, JSON.stringify(changed), new Date(now)],
    );
  return outcomes;
}

/** The database's clock is used, as the proxies' clocks may differ. */
async function lockAndRead(
  { manager, tenantId }: TenantTransaction,
  keys: readonly string[],
): Promise<{ now: number; rows: Row[] }> {
  // By name, since a row may not exist yet; in one order, so that two proxies cannot deadlock.
  await manager.query(
    'SELECT pg_advisory_xact_lock(hashtextextended(name, 0)) FROM unnest($1::text[]) name',
    [keys.map((key) => `window/${tenantId}/${key}`).sort()],
  );
  const [{ now, rows }] = await manager.query<[{ now: Date; rows: Row[] | null }]>(
    `SELECT clock_timestamp() AS now, json_agg(w) AS rows
     FROM (SELECT key, buckets FROM rate_windows WHERE tenant_id = $1 AND key = ANY ($2)) w`,
    [tenantId, keys],
  );
  return { now: now.getTime(), rows: rows ?? [] };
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
