import { recordEvent, type AuditEvent } from '#libs/audit';
import type { Approval } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';

/** Under the id of the call that asked first, so that one search finds an approval's whole life. */
export function recordStep(
  tx: KeyedTransaction,
  { id, callId, callerId }: Pick<Approval, 'id' | 'callId' | 'callerId'>,
  event: AuditEvent,
): Promise<void> {
  const detail = { approvalId: id, callId, callerId, ...event.detail };
  return recordEvent(tx, tx.keyring, { ...event, detail });
}
