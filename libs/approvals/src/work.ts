import { recordEvent } from '#libs/audit';
import type { EventType } from '#libs/contracts/event-types';
import type { AuditEvent, DetailOf } from '#libs/contracts/events';
import type { Approval } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';

type StepType = EventType & `approval.${string}`;

/** An event of an approval, without the ids that they all have. */
type ApprovalStep = {
  [Type in StepType]: Omit<AuditEvent<Type>, 'detail'> & {
    readonly detail: Omit<DetailOf<Type>, 'approvalId' | 'callId' | 'callerId'>;
  };
}[StepType];

/** Under the id of the call that asked first, so that one search finds an approval's whole life. */
export function recordStep(
  tx: KeyedTransaction,
  { id, callId, callerId }: Pick<Approval, 'id' | 'callId' | 'callerId'>,
  event: ApprovalStep,
): Promise<void> {
  const detail = { approvalId: id, callId, callerId, ...event.detail };
  return recordEvent(tx, tx.keyring, { ...event, detail } as AuditEvent);
}
