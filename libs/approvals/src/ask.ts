import { v7 as uuid } from 'uuid';
import { Agent, Approval } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import type { Demand } from '#libs/policy';
import type { Effect, Threat } from '#libs/policy/engine';
import { expireDue } from './close.js';
import type { ApprovalRequest } from './request.js';
import { recordStep } from './work.js';

export interface Asker extends Pick<
  Approval,
  'callerId' | 'callId' | 'binding' | 'scope' | 'keyId'
> {
  /** The addresses that the caller's token names. */
  readonly addresses: readonly string[];
  readonly describe: (demands: readonly Demand[], threat?: Threat) => ApprovalRequest;
}

/** For a call that has no open approval, under its caller's lock. */
export async function askForApproval(
  tx: KeyedTransaction,
  asker: Asker,
  {
    demands,
    at,
    expiresAt,
    threat,
  }: Extract<Effect, { kind: 'askApproval' }> & { threat?: Threat },
): Promise<Approval> {
  const { manager, tenantId } = tx;
  const { callerId, callId, binding, scope, keyId } = asker;
  await expireDue(tx, { callerId });
  const request = asker.describe(demands, threat);
  // The owner is noted now, so that handing the agent on does not free them to vote.
  const ownerId = (await manager.findOneBy(Agent, { tenantId, id: callerId }))?.ownerId;
  const ownedBy = [
    ...asker.addresses.filter((address) => !address.includes('\0')),
    ...(ownerId ? [ownerId] : []),
  ];
  const approval: Approval = {
    tenantId,
    id: uuid(),
    createdAt: at,
    callerId,
    callId,
    binding,
    scope,
    keyId,
    voidCause: null,
    status: 'pending',
    open: true,
    expiresAt,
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
