import { In } from 'typeorm';
import type { Signature } from '#libs/contracts/events';
import { Agent, Approval, ApprovalVote, Member, VOTING_ROLES } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import type { ApprovalTerms } from '#libs/policy';
import { requestOf } from './request.js';
import { recordStep } from './work.js';

export const VOTE_REFUSALS = [
  'approval_closed',
  'already_voted',
  'own_call',
  'not_an_approver',
  'login_required',
] as const;

export class VoteRefused extends Error {
  constructor(
    readonly code: (typeof VOTE_REFUSALS)[number],
    message: string,
  ) {
    super(message);
  }
}

export interface Voter {
  readonly member: Member;
  readonly byLogin: boolean;
  /** The id that they would have as a caller, if they came with a token. */
  readonly personId?: string;
}

export interface Tally extends ApprovalTerms {
  readonly approvals: number;
}

const mayVoteOn = ({ groups }: ApprovalTerms, member: Member): boolean =>
  VOTING_ROLES.includes(member.role) &&
  (groups?.some((group) => member.groups.includes(group) || member.loginGroups.includes(group)) ??
    true);

/** By the members as they are now. One person counts towards every rule that they may vote on. */
export function tally(
  terms: readonly ApprovalTerms[],
  votes: readonly ApprovalVote[],
  members: readonly Member[],
): Tally[] {
  const counts = (rule: ApprovalTerms, { vote, byLogin, memberId }: ApprovalVote): boolean =>
    vote === 'approved' &&
    (byLogin || !rule.login) &&
    members.some((member) => member.id === memberId && mayVoteOn(rule, member));
  return terms.map((rule) => ({
    ...rule,
    approvals: votes.filter((vote) => counts(rule, vote)).length,
  }));
}

/**
 * Why this member's vote would be refused. Less is asked of a denial, which can run nothing: it
 * is taken until the call has run, also from a member who had approved.
 */
export function objectionTo(
  vote: ApprovalVote['vote'],
  { member, personId, byLogin }: Voter,
  approval: Approval,
  { votes, ownerId }: { votes: readonly ApprovalVote[]; ownerId: string | null | undefined },
): VoteRefused | undefined {
  const rules = approval.terms.filter((terms) => mayVoteOn(terms, member));
  const owners = [...approval.ownedBy, ownerId, approval.callerId];
  const isOwn = [member.id, member.email, member.personId, personId].some(
    (id) => id && owners.includes(id),
  );
  if (rules.length === 0 && !isOwn) {
    const groups = [...new Set(approval.terms.flatMap((terms) => terms.groups ?? []))];
    const who =
      groups.length > 0 ? `in one of these groups: ${groups.join(', ')}` : 'who may approve';
    return new VoteRefused('not_an_approver', `This needs a member ${who}.`);
  }
  if (vote === 'approved' && isOwn)
    return new VoteRefused('own_call', "Nobody approves their own call, or their own agent's.");
  if (vote === 'approved' && !byLogin && rules.some(({ login }) => login))
    return new VoteRefused(
      'login_required',
      'This counts only votes that are made through company login.',
    );
  const earlier = votes.find(({ memberId }) => memberId === member.id)?.vote;
  if (earlier === vote || earlier === 'denied')
    return new VoteRefused('already_voted', 'You have already voted on this call.');
  const status = statusOf(approval);
  if (status === 'pending' || (status === 'approved' && vote === 'denied')) return undefined;
  return new VoteRefused('approval_closed', `It is too late to vote: the approval is ${status}.`);
}

/** Its time may have run out before anything has closed it. */
const statusOf = ({ status, expiresAt }: Approval): Approval['status'] =>
  (status === 'pending' || status === 'approved') && expiresAt <= new Date() ? 'expired' : status;

async function isMet(
  { manager, tenantId }: KeyedTransaction,
  { terms }: Approval,
  votes: ApprovalVote[],
): Promise<boolean> {
  const members = await manager.findBy(Member, {
    tenantId,
    id: In(votes.map(({ memberId }) => memberId)),
  });
  return tally(terms, votes, members).every(({ approvals, quorum }) => approvals >= quorum);
}

/**
 * The caller holds the lock on the approval's row. A vote may be repeated only to settle a quorum that
 * has come to be met, as when a voter got their right back.
 */
export async function castVote(
  tx: KeyedTransaction,
  approval: Approval,
  voter: Voter,
  ballot: { vote: ApprovalVote['vote']; reason: string | undefined; by: Signature },
): Promise<void> {
  const { manager, tenantId } = tx;
  const { vote, reason = null, by } = ballot;
  const key = { tenantId, approvalId: approval.id };
  const earlier = await manager.findBy(ApprovalVote, key);
  const ownerId = (await manager.findOneBy(Agent, { tenantId, id: approval.callerId }))?.ownerId;
  const objection = objectionTo(vote, voter, approval, { votes: earlier, ownerId });
  const isRecount =
    objection?.code === 'already_voted' &&
    vote === 'approved' &&
    statusOf(approval) === 'pending' &&
    (await isMet(tx, approval, earlier));
  if (objection && !isRecount) throw objection;

  const { member, byLogin } = voter;
  const cast = {
    ...key,
    memberId: member.id,
    email: member.email,
    vote,
    byLogin,
    reason,
    createdAt: new Date(),
  };
  // A member has one vote. The chain keeps the approval that their denial replaces.
  if (vote === 'denied') await manager.delete(ApprovalVote, { ...key, memberId: member.id });
  if (!isRecount) await manager.insert(ApprovalVote, cast);
  const met = isRecount || (await isMet(tx, approval, [...earlier, cast]));
  const status = vote === 'denied' || met ? vote : 'pending';
  await manager.update(Approval, { tenantId, id: approval.id }, { status });
  await recordStep(tx, approval, {
    type: 'approval.voted',
    actor: member.id,
    outcome: vote,
    detail: { tool: requestOf(approval).tool, status, reason, by },
  });
}
