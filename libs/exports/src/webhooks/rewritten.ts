import type { AuditHead, TenantTransaction, WebhookCursor } from '#libs/database';
import { MINUTE } from './limits.js';

/** A chain that was cut back uses its numbers again, and would tell of the cut behind the cursor. */
export async function wasRewritten(
  { manager, tenantId }: TenantTransaction,
  { seq, hash }: Pick<WebhookCursor, 'seq' | 'hash'>,
  head: AuditHead,
): Promise<boolean> {
  if (head.seq <= seq) return true;
  const [row] = await manager.query<{ hash: Buffer }[]>(
    'SELECT hash FROM audit_log WHERE tenant_id = $1 AND seq = $2',
    [tenantId, seq],
  );
  return row !== undefined && !row.hash.equals(hash);
}

/** By time, since the numbers no longer serve; with a margin, since events wait to be chained. */
export async function lastRecordBefore(
  { manager, tenantId }: TenantTransaction,
  { seq, movedAt }: Pick<WebhookCursor, 'seq' | 'movedAt'>,
): Promise<number> {
  const [first] = await manager.query<{ seq: number | null }[]>(
    'SELECT min(seq) AS seq FROM audit_log WHERE tenant_id = $1 AND time > $2',
    [tenantId, new Date(movedAt.getTime() - MINUTE)],
  );
  return Math.min(seq, (first?.seq ?? Infinity) - 1);
}
