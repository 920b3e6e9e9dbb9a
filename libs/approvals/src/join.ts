import { Not } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { LIMITS } from '#libs/platform/config';
import { Agent, Approval, lockName } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { covers, type Demand } from '#libs/policy';
import { expireDue, voidApprovalsOf } from './close.js';
import type { ApprovalRequest } from './request.js';
import { recordStep } from './work.js';

export interface Wanted {
  readonly callerId: string;
  readonly callId: string;
  readonly binding: Buffer;
  readonly demands: readonly Demand[];
  /** The addresses that the caller's token names. */
  readonly addresses: readonly string[];
  /** Needed only for a new approval. */
  readonly describe: () => ApprovalRequest;
}

/** The open approval of the identical call, or else a new one. None if the caller is at its limit. */
export async function joinApproval(
  tx: KeyedTransaction,
  wanted: Wanted,
): Promise<Approval | undefined> {
  const { manager, tenantId } = tx;
  const { callerId, binding, demands } = wanted;
  // One at a time for each caller, or racing calls would pass the limit together.
  await lockName(manager, `approvals/${tenantId}/${callerId}`);
  await expireDue(tx, { callerId });

  const ofCaller = { tenantId, callerId, open: true };
  const existing = await manager.findOneBy(Approval, { ...ofCaller, binding });
  if (existing) {
    if (existing.status === 'denied' || covers(existing.terms, demands)) return existing;
    await voidApprovalsOf(tx, { callerId, id: existing.id }, 'the policy now asks for more');
    return joinApproval(tx, wanted);
  }

  const open = await manager.countBy(Approval, { ...ofCaller, status: Not('denied' as const) });
  return open < LIMITS.openApprovalsPerCaller ? ask(tx, wanted) : undefined;
}

async function ask(tx: KeyedTransaction, wanted: Wanted): Promise<Approval> {
  const { manager, tenantId } = tx;
  const { callerId, callId, binding, demands } = wanted;
  const request = wanted.describe();
  // The owner is noted now, so that handing the agent on does not free them to vote.
  const ownerId = (await manager.findOneBy(Agent, { tenantId, id: callerId }))?.ownerId;
  const ownedBy = [
    ...wanted.addresses.filter((address) => !address.includes('\0')),
    ...(ownerId ? [ownerId] : []),
  ];
  const createdAt = new Date();
  const approval: Approval = {
    tenantId,
    id: uuid(),
    createdAt,
    callerId,
    callId,
    binding,
    status: 'pending',
    open: true,
    expiresAt: new Date(
      createdAt.getTime() + Math.min(...demands.map(({ expiresMs }) => expiresMs)),
    ),
    terms: demands.map(({ rule, quorum, groups, login }) => ({ rule, quorum, groups, login })),
    ownedBy,
    request: JSON.stringify(request),
  };
  await manager.insert(Approval, approval);
  const { tool, toolDigest, caller } = request;
  await recordStep(tx, approval, {
    type: 'approval.requested',
    actor: callerId,
    outcome: 'pending',
    detail: {
      tool,
      toolDigest,
      caller,
      rules: approval.terms,
      expiresAt: approval.expiresAt.toISOString(),
    },
  });
  return approval;
}
