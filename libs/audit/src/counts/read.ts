import type { EventBytes } from '#libs/contracts/events';
import type { TenantTransaction } from '#libs/database';
import type { Period } from './period.js';
import type { Counts, Tally } from './tally.js';

type Decisions = Omit<Counts, 'calls'>;
type Ranked = Omit<Counts, 'held'> & { readonly name: string };

export interface LimitMet {
  /** Null for a limit on requests, and for prompts and resources. */
  readonly tool: string | null;
  /** A long one is cut. */
  readonly rule: string;
  readonly rate: string;
  readonly refused: number;
}

/** Every bucket of the period, the empty ones too. */
export async function readSeries(
  { manager, tenantId }: TenantTransaction,
  { from, to, span, buckets, bucketSeconds }: Period,
): Promise<(Decisions & { time: string })[]> {
  const rows = await manager.query<(Decisions & { bucket: number })[]>(
    `SELECT floor(extract(epoch FROM start - $3) / $5)::integer AS bucket,
       sum(allowed)::bigint AS allowed, sum(refused)::bigint AS refused, sum(held)::bigint AS held
     FROM audit_counts WHERE tenant_id = $1 AND span = $2 AND kind = 'all' AND start BETWEEN $3 AND $4
     GROUP BY 1`,
    [tenantId, span, from, to, bucketSeconds],
  );
  return Array.from({ length: buckets }, (_, index) => {
    const {
      allowed = 0,
      refused = 0,
      held = 0,
    } = rows.find(({ bucket }) => bucket === index) ?? {};
    const time = new Date(from.getTime() + index * bucketSeconds * 1000).toISOString();
    return { time, allowed, refused, held };
  });
}

function fromSearchKey(key: string): string {
  try {
    return JSON.parse(`"${key}"`) as string;
  } catch {
    return key;
  }
}

/** Tools by their calls, or codes by their refusals. */
export async function readRanking(
  tx: TenantTransaction,
  period: Period,
  kind: 'tool' | 'code',
  limit: number,
): Promise<Ranked[]> {
  const rows = await rank(tx, period, kind, limit);
  return rows.map((row) => ({ ...row, name: fromSearchKey(row.name) }));
}

/** Rate limits by their refusals. */
export async function readLimitsMet(
  tx: TenantTransaction,
  period: Period,
  limit: number,
): Promise<LimitMet[]> {
  return (await rank(tx, period, 'limit', limit)).map(({ name, refused }) => {
    const [tool, rule, rate] = JSON.parse(name) as [string | null, string, string];
    return { tool, rule, rate, refused };
  });
}

function rank(
  { manager, tenantId }: TenantTransaction,
  { from, to, span, coarse }: Period,
  kind: Tally['kind'],
  limit: number,
): Promise<Ranked[]> {
  const firstWhole = new Date(Math.ceil(from.getTime() / 1000 / coarse) * coarse * 1000);
  const counts =
    'SELECT name, calls, allowed, refused FROM audit_counts WHERE tenant_id = $1 AND kind = $2';
  return manager.query<Ranked[]>(
    `SELECT name, sum(calls)::bigint AS calls, sum(refused)::bigint AS refused,
       sum(allowed)::bigint AS allowed FROM (
       ${counts} AND span = $3 AND start >= $5 AND start < $6
       UNION ALL ${counts} AND span = $4 AND start BETWEEN $6 AND $7) counts
     GROUP BY name ORDER BY 2 DESC, 3 DESC, name LIMIT $8`,
    [tenantId, kind, span, coarse, from, firstWhole, to, limit],
  );
}

/** Newest first. */
export function readAlerts(
  { manager, tenantId }: TenantTransaction,
  { from }: Period,
  limit: number,
): Promise<EventBytes[]> {
  return manager.query(
    `SELECT a.seq, l.record, l.hash, (SELECT detail FROM audit_details WHERE tenant_id = $1 AND seq = a.seq)
     FROM (SELECT seq, time FROM audit_alerts WHERE tenant_id = $1 AND time >= $2
           ORDER BY time DESC, seq DESC LIMIT $3) a,
       LATERAL (SELECT record, hash FROM audit_log WHERE tenant_id = $1 AND seq = a.seq LIMIT 1) l
     ORDER BY a.time DESC, a.seq DESC`,
    [tenantId, from, limit],
  );
}
