import { In } from 'typeorm';
import { makeVisible, objectionTo, requestOf, tally, type Voter } from '#libs/approvals';
import { searchEvents } from '#libs/audit';
import { Agent, ApprovalVote, Member, type Approval, type TenantTransaction } from '#libs/database';
import { personId } from '#libs/auth/identity';
import { eventView } from '#libs/contracts/events';
import type { Actor } from '../access/actor.js';
import { pick } from '../http/views.js';
import { rowById } from '../store/rows.js';
import { voteSchema, ApprovalView } from './approvals.schemas.js';

type RecentCalls = ApprovalView['recentCalls'];

const RECENT_CALLS = 10;

export async function voterOf(
  tx: TenantTransaction,
  { id, token, loginId }: Actor,
): Promise<Voter> {
  return {
    member: await rowById(tx, Member, id, 'member'),
    byLogin: loginId !== undefined,
    personId: token && personId(tx.tenantId, token.issuer, token.subject),
  };
}

/** Approvals as one member sees them. */
export async function approvalViews(
  tx: TenantTransaction,
  actor: Actor,
  approvals: Approval[],
): Promise<ApprovalView[]> {
  const { manager, tenantId } = tx;
  const reader = await voterOf(tx, actor);
  const allVotes = await manager.find(ApprovalVote, {
    where: { tenantId, approvalId: In(approvals.map(({ id }) => id)) },
    order: { createdAt: 'ASC' },
  });
  const voters = await manager.findBy(Member, {
    tenantId,
    id: In(allVotes.map(({ memberId }) => memberId)),
  });
  const agents = await manager.findBy(Agent, {
    tenantId,
    id: In(approvals.map(({ callerId }) => callerId)),
  });
  const recent = new Map<string, RecentCalls>();
  for (const { callerId, status } of approvals)
    if (status === 'pending' && !recent.has(callerId))
      recent.set(callerId, await recentCallsOf(tx, callerId));

  return approvals.map((approval) => {
    const { id, status, voidCause, callId, callerId, terms } = approval;
    const { causes, ...request } = requestOf(approval);
    const votes = allVotes.filter(({ approvalId }) => approvalId === id);
    const ownerId = agents.find((agent) => agent.id === callerId)?.ownerId;
    const [toApproval, toDenial] = (['approved', 'denied'] as const).map((vote) =>
      objectionTo(vote, reader, approval, { votes, ownerId }),
    );
    return makeVisible({
      id,
      status,
      voidCause,
      callId,
      ...request,
      rule: terms[0]?.rule ?? '',
      rules: tally(terms, votes, voters).map((count) => ({
        ...count,
        because: causes.find(({ rule }) => rule === count.rule)?.because,
      })),
      votes: votes.map((vote) => pick(voteSchema, vote)),
      cannotApprove: toApproval?.message ?? null,
      objections: { approve: toApproval?.code ?? null, deny: toDenial?.code ?? null },
      recentCalls: (status === 'pending' && recent.get(callerId)) || [],
      createdAt: approval.createdAt.toISOString(),
      expiresAt: approval.expiresAt.toISOString(),
    });
  });
}

/**
 * Without their arguments, which only the audit log's readers see. Holds are left out, so that a
 * call that is repeated while it waits does not push out what led up to it.
 */
async function recentCallsOf(tx: TenantTransaction, caller: string): Promise<RecentCalls> {
  const page = { limit: RECENT_CALLS, order: 'desc' } as const;
  const events = [
    ...(await searchEvents(tx, { caller, decision: 'allow' }, page)),
    ...(await searchEvents(tx, { caller, decision: 'deny' }, page)),
  ];
  return events
    .sort((a, b) => b.seq - a.seq)
    .map(eventView)
    .flatMap(({ callId, time, tool, outcome: decision, code = null }) =>
      callId && tool !== undefined ? [{ callId, time, tool, decision, code }] : [],
    )
    .slice(0, RECENT_CALLS);
}
