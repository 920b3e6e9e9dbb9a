import { firstSeqAfter, hashAt } from '#libs/audit';
import type { AuditHead, TenantTransaction, WebhookCursor } from '#libs/database';
import { MINUTE } from './limits.js';

/** A chain that was cut back uses its numbers again, and would tell of the cut behind the cursor. */
export async function wasRewritten(
  tx: TenantTransaction,
  { seq, hash }: Pick<WebhookCursor, 'seq' | 'hash'>,
  head: AuditHead,
): Promise<boolean> {
  if (head.seq <= seq) return true;
  const stored = await hashAt(tx, seq);
  return stored !== undefined && stored !== hash.toString('hex');
}

/** By time, since the numbers no longer serve; with a margin, since events wait to be chained. */
export async function lastRecordBefore(
  tx: TenantTransaction,
  { seq, movedAt }: Pick<WebhookCursor, 'seq' | 'movedAt'>,
): Promise<number> {
  const first = await firstSeqAfter(tx, new Date(movedAt.getTime() - MINUTE));
  return Math.min(seq, (first ?? Infinity) - 1);
}
