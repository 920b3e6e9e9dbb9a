import { ArrayContains, In, LessThanOrEqual, MoreThan, type FindOptionsWhere } from 'typeorm';
import { Approval, type ApprovalStatus } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { recordStep } from './work.js';

type Closed = Pick<Approval, 'id' | 'callId' | 'callerId'>;

export const UNSPENT = In<ApprovalStatus>(['pending', 'approved']);

/** One conditional UPDATE, so that of several who race only one gets the row. */
async function close(
  { manager, tenantId }: KeyedTransaction,
  where: FindOptionsWhere<Approval>,
  status: ApprovalStatus,
  voidCause: string | null = null,
): Promise<Closed[]> {
  const closed = await manager
    .createQueryBuilder()
    .update(Approval)
    .set({ status, open: false, voidCause })
    .where({ tenantId, open: true, ...where })
    .returning('id, call_id AS "callId", caller_id AS "callerId"')
    .execute();
  return closed.raw as Closed[];
}

export async function expireDue(tx: KeyedTransaction, only?: { callerId: string }): Promise<void> {
  const due = { ...only, expiresAt: LessThanOrEqual(new Date()) };
  await close(tx, { ...due, status: 'denied' }, 'denied');
  for (const approval of await close(tx, { ...due, status: UNSPENT }, 'expired'))
    await recordStep(tx, approval, {
      type: 'approval.expired',
      actor: null,
      outcome: 'expired',
      detail: {},
    });
}

/** A denial is not lifted. Returns the ids of those that are void now. */
export async function voidApprovalsOf(
  tx: KeyedTransaction,
  which: FindOptionsWhere<Approval>,
  cause: string,
): Promise<string[]> {
  const voided = await close(tx, { ...which, status: UNSPENT }, 'void', cause);
  for (const approval of voided)
    await recordStep(tx, approval, {
      type: 'approval.voided',
      actor: null,
      outcome: 'void',
      detail: { cause },
    });
  return voided.map(({ id }) => id);
}

/** One whose time is up is left to expire. */
export async function voidApproval(tx: KeyedTransaction, id: string, cause: string): Promise<void> {
  await voidApprovalsOf(tx, { id, expiresAt: MoreThan(new Date()) }, cause);
}

/** The people with an open approval whose token named this address. */
export async function callersAskingAs(
  { manager, tenantId }: KeyedTransaction,
  address: string,
): Promise<string[]> {
  const open = await manager.findBy(Approval, {
    tenantId,
    open: true,
    ownedBy: ArrayContains([address]),
  });
  return open.map(({ callerId }) => callerId);
}

/** The call's `allow` belongs in the same transaction. */
export async function spendApproval(
  tx: KeyedTransaction,
  id: string,
  usedBy: string,
): Promise<void> {
  const [spent] = await close(tx, { id, status: 'approved' }, 'used');
  if (!spent) throw new Error('the approval was spent or closed while it was locked');
  await recordStep(tx, spent, {
    type: 'approval.used',
    actor: spent.callerId,
    outcome: 'used',
    detail: { usedBy },
  });
}
