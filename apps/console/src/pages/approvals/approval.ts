import type { Answer } from '#libs/api-client';
import type { Visit } from '../../api/visit.js';

export type Approval = Answer<'GET /approvals/{id}'>;
export type Rule = Approval['rules'][number];

export const POLL_MS = 2000;

export const isOpen = ({ status }: Approval): boolean =>
  status === 'pending' || status === 'approved';

/** The rule that is furthest from its quorum. */
export const slowestRule = ({ rules }: Approval): Rule | undefined =>
  rules.toSorted((a, b) => b.quorum - b.approvals - (a.quorum - a.approvals))[0];

export const ownVote = (
  { votes }: Approval,
  { member }: Visit,
): Approval['votes'][number] | undefined => votes.find(({ memberId }) => memberId === member?.id);
