import { AuditLogRow, type TenantTransaction } from '#libs/database';

// Queries for those that follow a chain with a cursor, or compare it with what they saw before.

export async function hashAt(
  { manager, tenantId }: TenantTransaction,
  seq: number,
): Promise<string | undefined> {
  return (
    await manager.findOne(AuditLogRow, { select: { hash: true }, where: { tenantId, seq } })
  )?.hash.toString('hex');
}

export async function firstSeqAfter(
  { manager, tenantId }: TenantTransaction,
  time: Date,
): Promise<number | undefined> {
  const [first] = await manager.query<{ seq: number | null }[]>(
    'SELECT min(seq) AS seq FROM audit_log WHERE tenant_id = $1 AND time > $2',
    [tenantId, time],
  );
  return first?.seq ?? undefined;
}

interface Page {
  readonly after: number;
  readonly limit: number;
}

/** How many of the next records' details fit in so many bytes. It loads none of them. */
export async function countThatFit(
  { manager, tenantId }: TenantTransaction,
  { after, limit }: Page,
  bytes: number,
): Promise<number> {
  const [fitting] = await manager.query<{ count: number }[]>(
    `SELECT count(*) FROM (
       SELECT sum((SELECT octet_length(detail) FROM audit_details WHERE tenant_id = $1 AND seq = l.seq))
              OVER (ORDER BY seq) AS bytes
       FROM (SELECT seq FROM audit_log WHERE tenant_id = $1 AND seq > $2 ORDER BY seq LIMIT $3) l
     ) running WHERE coalesce(bytes, 0) <= $4`,
    [tenantId, after, limit, bytes],
  );
  return fitting?.count ?? 0;
}

export interface FilteredRecord {
  readonly seq: number;
  readonly hash: Buffer;
  /** Null if it did not pass the filter. */
  readonly record: Buffer | null;
  readonly detail: Buffer | null;
}

/** The test for an alert is a search in the detail's bytes, which a call's arguments can pass too. */
export function readFiltered(
  { manager, tenantId }: TenantTransaction,
  { after, upTo, limit }: Page & { readonly upTo: number },
  types: Record<'always' | 'ifAlert', readonly string[]>,
): Promise<FilteredRecord[]> {
  return manager.query(
    `SELECT l.seq, l.hash, passed.record, passed.detail
     FROM (SELECT * FROM audit_log WHERE tenant_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $6) l
     LEFT JOIN LATERAL (
       SELECT l.record, d.detail
       FROM (SELECT (SELECT detail FROM audit_details WHERE tenant_id = $1 AND seq = l.seq) AS detail OFFSET 0) d
       WHERE (l.type = ANY ($4) OR l.type = ANY ($5))
         AND (l.type = ANY ($4) OR position('"alert":true'::bytea IN d.detail) > 0) LIMIT 1
     ) passed ON true
     ORDER BY l.seq`,
    [tenantId, after, upTo, types.always, types.ifAlert, limit],
  );
}
