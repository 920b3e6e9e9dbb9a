import { LessThan } from 'typeorm';
import { AuditAlert, AuditCount, type TenantTransaction } from '#libs/database';
import { ALERTS_KEPT, SPANS } from './spans.js';

/** Removes what no period reaches any more. */
export async function pruneCounts(
  { manager, tenantId }: TenantTransaction,
  now: Date,
): Promise<void> {
  const ago = (seconds: number): Date => new Date(now.getTime() - seconds * 1000);
  for (const { span, kept } of SPANS)
    await manager.delete(AuditCount, { tenantId, span, start: LessThan(ago(kept)) });
  await manager.delete(AuditAlert, { tenantId, time: LessThan(ago(ALERTS_KEPT)) });
}
