import { MoreThan } from 'typeorm';
import { joinApproval, makeVisible, voidApprovalsOf } from '#libs/approvals';
import { LIMITS } from '#libs/platform/config';
import { Approval, ApprovalVote } from '#libs/database';
import { addressesIn } from '#libs/auth/identity';
import { clip } from '#libs/base/json';
import type { KeyedTransaction } from '#libs/keyring';
import { covers, type Demand } from '#libs/policy';
import { describeSize } from '#libs/base/units';
import { bindingOf, describe, isTooLarge } from './approval-request.js';
import { hold } from './hold.js';
import { ask } from './examine.js';
import type { Call } from '../request.js';
import type { Refusal } from '../refusal.js';
import {
  DECIDE_AGAIN,
  demanding,
  refusalFor,
  refused,
  UNCONFIRMED,
  type Outcome,
  type Stop,
} from '../step.js';

export function needsApproval(call: Call): Outcome | undefined {
  const demands = ask(call, 'demands');
  return demands.length > 0 ? { decision: 'pass', notes: demanding(demands) } : undefined;
}

/** Answering a server's question continues a call, which keeps its approval until that would have expired. */
export function isUnmet(demands: readonly Demand[], { continuation }: Call): boolean {
  const { terms = [], until = 0 } = continuation?.approved ?? {};
  return !covers(Date.now() < until ? terms : [], demands);
}

/** Whether it repeats a call that has already asked, as it was told to. */
export async function isRepeat(call: Call): Promise<boolean> {
  if (!call.notes?.demands?.length || isTooLarge(call)) return false;
  const asked = { callerId: call.caller.id, binding: await bindingOf(call), open: true };
  return inTransaction(call, ({ manager, tenantId }) =>
    manager.existsBy(Approval, { tenantId, ...asked, expiresAt: MoreThan(new Date()) }),
  );
}

/** Passes on a call that may spend its approval, or is refused. Any other waits here. */
export function approve(call: Call): Call | Promise<Call | Stop> {
  const demands = call.notes?.demands ?? [];
  if (demands.length === 0 && !call.exchange.held) return call;
  return seekApproval(call, demands).catch((error: unknown) =>
    refused(call, refusalFor(call, error)),
  );
}

async function seekApproval(call: Call, demands: readonly Demand[]): Promise<Call | Stop> {
  const { exchange, verdict, caller, callId } = call;
  if (verdict?.decision !== 'allow') return call;
  if (!isUnmet(demands, call)) return withdrawRequest(call);
  // People are not to be asked on the word of a stale snapshot.
  if (!call.confirmed) return UNCONFIRMED;

  const rule = demands[0]?.rule;
  if (exchange.held && exchange.held.approval.expiresAt <= new Date())
    return refused(call, {
      code: 'approval_expired',
      rule,
      reason: 'nobody approved it in time; repeating it asks again',
    });
  if (isTooLarge(call)) {
    const reason = `it needs a person's approval, and its arguments are over the limit of ${describeSize(LIMITS.heldArgumentsLength)} that an approver is shown`;
    return refused(call, { code: 'argument_not_allowed', rule, reason });
  }

  const wanted = {
    callerId: caller.id,
    callId,
    binding: await bindingOf(call),
    demands,
    addresses: addressesIn(caller.claims),
    describe: () => describe(call, demands),
  };
  const approval = await inTransaction(call, (tx) => joinApproval(tx, wanted));
  if (!approval) {
    const reason = `it needs a person's approval, and this caller is at the limit of ${LIMITS.openApprovalsPerCaller} open approvals; wait until one is decided`;
    return refused(call, { code: 'rate_limited', rule, reason });
  }

  const joined = { ...call, approval };
  if (approval.status === 'denied')
    return refused(joined, denialOf(approval, await denyingVote(call, approval)));
  if (approval.status === 'pending') return hold(joined, demands);
  if (exchange.approved) return joined;
  // The flow step has left no marks so far, since the call might never have run.
  exchange.approved = true;
  return DECIDE_AGAIN;
}

/** No rule asks any more. The approval that it waited for must not run it a second time, and a denial stands. */
async function withdrawRequest(call: Call): Promise<Call> {
  const approval = call.exchange.held?.approval;
  if (!approval) return call;
  const { callerId, id } = approval;
  await inTransaction(call, (tx) =>
    voidApprovalsOf(tx, { callerId, id }, 'the policy no longer asks for it'),
  );
  const denial = await denyingVote(call, approval);
  return denial ? refused({ ...call, approval }, denialOf(approval, denial)) : call;
}

function denyingVote(call: Call, { tenantId, id }: Approval): Promise<ApprovalVote | null> {
  return inTransaction(call, ({ manager }) =>
    manager.findOneBy(ApprovalVote, { tenantId, approvalId: id, vote: 'denied' }),
  );
}

function denialOf({ terms, expiresAt }: Approval, vote: ApprovalVote | null): Refusal {
  const why = vote?.reason ? `, saying ${JSON.stringify(makeVisible(clip(vote.reason, 500)))}` : '';
  return {
    code: 'approval_denied',
    rule: terms[0]?.rule,
    reason: `a person denied it${why}; do not repeat it, since that stands until ${expiresAt.toISOString()}`,
  };
}

function inTransaction<T>(
  { services, tenant }: Call,
  work: (tx: KeyedTransaction) => Promise<T>,
): Promise<T> {
  return services.database.forTenant(tenant.id, (tx) => work({ ...tx, keyring: tenant.keyring }));
}
