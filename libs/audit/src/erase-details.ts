import { NOTICE_TYPES, type Erasure } from '#libs/audit/evidence';
import type { KeyedTransaction } from '#libs/keyring';
import { recordEvent } from './intake.js';

/** Deletes these records' details together with recording that it did. Returns how many there were. */
export async function eraseDetails(
  tx: KeyedTransaction,
  notice: Pick<Erasure, 'ranges' | 'cause' | 'reason' | 'by'> & { readonly erasureId?: string },
): Promise<number> {
  const { manager, tenantId, keyring } = tx;
  await manager.query("SET LOCAL gatehouse.erasing = 'on'");
  const runs = [notice.ranges.map(([first]) => first), notice.ranges.map(([, last]) => last)];
  const [, count] = await manager.query<[unknown, number]>(
    `DELETE FROM audit_details d USING unnest($2::bigint[], $3::bigint[]) run (first, last)
     WHERE d.tenant_id = $1 AND d.seq BETWEEN run.first AND run.last
       AND (SELECT type FROM audit_log WHERE tenant_id = $1 AND seq = d.seq) <> ALL ($4)`,
    [tenantId, ...runs, NOTICE_TYPES],
  );
  // That a call raised an alert was part of its detail.
  await manager.query(
    `DELETE FROM audit_alerts a USING unnest($2::bigint[], $3::bigint[]) run (first, last)
     WHERE a.tenant_id = $1 AND a.seq BETWEEN run.first AND run.last`,
    [tenantId, ...runs],
  );
  if (count > 0)
    await recordEvent(tx, keyring, {
      type: 'audit.erased',
      actor: notice.by.id,
      outcome: 'success',
      detail: { ...notice, count },
    });
  return count;
}
