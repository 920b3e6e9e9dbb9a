import type { TenantTransaction } from '#libs/database';
import { DAY_MS } from '../limits.js';
import { readSpans } from './running-time.js';
import { runningTimeAgo } from './spans.js';

/** Notes that the chain's records are there by now. Their age counts from this, whatever their own times say. */
export async function markChain({ manager, tenantId }: TenantTransaction): Promise<void> {
  await manager.query(
    `INSERT INTO retention_marks SELECT tenant_id, seq, running_ms() FROM audit_heads WHERE tenant_id = $1
     ON CONFLICT DO NOTHING`,
    [tenantId],
  );
}

/** The number of the last record that is surely this old, or 0. */
export async function lastRecordOlderThan(
  { manager, tenantId }: TenantTransaction,
  days: number,
): Promise<number> {
  const [{ seq }] = await manager.query<[{ seq: number | null }]>(
    'SELECT max(seq) AS seq FROM retention_marks WHERE tenant_id = $1 AND running_ms <= $2',
    [tenantId, runningTimeAgo(await readSpans(manager), days * DAY_MS)],
  );
  return seq ?? 0;
}
