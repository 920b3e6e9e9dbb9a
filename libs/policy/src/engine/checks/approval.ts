import { describeSize } from '#libs/base/units';
import { covers, describeTerms, type Demand } from '#libs/policy';
import {
  objecting,
  type Check,
  type CheckInput,
  type Judgement,
  type Objection,
} from '../check.js';
import { APPROVAL_LIMITS } from '../limits.js';
import type { ApprovalState, Effect, State } from '../state.js';

const isEnforced = ({ observed }: Demand): boolean => !observed;

const isOpen = (approval: ApprovalState | undefined): approval is ApprovalState =>
  approval?.status === 'pending' || approval?.status === 'approved';

/** An approval that is left open could be denied after its call ran, or run it a second time. */
export function voidOpenApprovals({ approval, awaited }: State, cause: string): Effect[] {
  if (!approval && !awaited) return [];
  return [...new Set([isOpen(approval) ? approval.id : undefined, awaited?.id])]
    .filter((id) => id !== undefined)
    .map((id) => ({ kind: 'voidApproval', id, cause }));
}

export const objectionFor = (demand: Demand): Objection => ({
  code: 'approval_pending',
  rule: demand.rule,
  reason: `it needs ${describeTerms(demand)}${demand.because ? `; ${demand.because}` : ''}`,
  observed: demand.observed,
  forLog: demand.conditionFailed && { conditionFailed: true },
});

function denied({ terms, expiresAt, deniedBecause }: ApprovalState): Judgement {
  const why = deniedBecause ? `, saying ${JSON.stringify(deniedBecause)}` : '';
  return objecting({
    code: 'approval_denied',
    rule: terms[0]?.rule,
    reason: `a person denied it${why}; do not repeat it, since that stands until ${expiresAt.toISOString()}`,
  });
}

function earlierRequest(approval: ApprovalState | undefined): string {
  if (approval?.status !== 'expired') return '';
  const how = approval.hasVotes ? 'it was not approved and used in time' : 'nobody answered';
  return ` again: an earlier request expired at ${approval.expiresAt.toISOString()}, as ${how}`;
}

function holding(
  demands: readonly Demand[],
  state: State,
  expiresAt: Date,
  effects: readonly Effect[] = [],
): Judgement {
  const reason = `a person must approve it first, and has been asked${earlierRequest(state.approval)}. To go on waiting, repeat the identical call; changed arguments need a new approval. The request expires at ${expiresAt.toISOString()}`;
  const refusal = { code: 'approval_pending', rule: demands[0]?.rule, reason } as const;
  return { hold: { refusal, demands, effects } };
}

function ask(demands: readonly Demand[], state: State, input: CheckInput): Judgement {
  const rule = demands[0]?.rule;
  const { argumentBytes, openPerCaller } = APPROVAL_LIMITS;
  const { call, inputResponses = '' } = input;
  if (
    Buffer.byteLength(call.argumentsText ?? '') + Buffer.byteLength(inputResponses) >
    argumentBytes
  ) {
    const reason = `it needs a person's approval, and its arguments are over the limit of ${describeSize(argumentBytes)} that an approver is shown`;
    return objecting({ code: 'argument_not_allowed', rule, reason });
  }
  const replaces = isOpen(state.approval);
  if (!replaces && (state.openApprovals ?? 0) >= openPerCaller) {
    const reason = `it needs a person's approval, and this caller is at the limit of ${openPerCaller} open approvals; wait until one is decided`;
    return objecting({ code: 'rate_limited', rule, reason });
  }
  const cause = replaces ? 'the policy now asks for more' : 'its tool or server has changed';
  const outdated = voidOpenApprovals(state, cause);
  const at = call.now;
  const expiresAt = new Date(at.getTime() + Math.min(...demands.map(({ expiresMs }) => expiresMs)));
  return holding(demands, state, expiresAt, [
    ...outdated,
    { kind: 'askApproval', demands, at, expiresAt },
  ]);
}

function seek(demands: readonly Demand[], state: State, input: CheckInput): Judgement {
  const { approval, awaited, continuation } = state;
  const [rule, now] = [demands[0]?.rule, input.call.now];
  if (input.kind !== 'call') {
    if (demands.length === 0) return {};
    const reason = "it needs a person's approval, which this kind of request cannot wait for";
    return objecting({ code: 'resource_not_allowed', rule, reason });
  }
  if (approval?.status === 'denied') return denied(approval);

  // A call that answers its server's question keeps its approval until that would have expired.
  const { terms = [], until = 0 } = continuation?.approved ?? {};
  if (covers(now.getTime() < until ? terms : [], demands))
    return { effects: voidOpenApprovals(state, 'the policy no longer asks for it') };

  if (awaited && awaited.expiresAt <= now) {
    const reason = 'nobody approved it in time; repeating it asks again';
    return objecting({ code: 'approval_expired', rule, reason });
  }
  if (!isOpen(approval) || !covers(approval.terms, demands)) return ask(demands, state, input);
  if (approval.status === 'pending') return holding(demands, state, approval.expiresAt);
  return { effects: [{ kind: 'spendApproval', id: approval.id }], note: 'it has been approved' };
}

/** Holds a call that an `approve` rule, or an earlier check, wants a person to approve. */
export const approval: Check<readonly Demand[]> = {
  id: 'approve',
  appliesTo: ['call', 'subscription', 'completion'],
  codes: ['approval_denied'],
  isTemporary: true,
  prepare: ({ kind, policy, call }) => (kind === 'completion' ? [] : policy.demandsOn(call)),
  needs: (demands) => (demands.some(isEnforced) ? [{ kind: 'approval' }] : []),
  judge(own, state, { input, demands: earlier }) {
    const all = [...own, ...earlier];
    const judgement = seek(all.filter(isEnforced), state, input);
    if (all.every(isEnforced)) return judgement;
    const observed = all.filter((demand) => demand.observed).map(objectionFor);
    return { ...judgement, objections: [...observed, ...(judgement.objections ?? [])] };
  },
};
