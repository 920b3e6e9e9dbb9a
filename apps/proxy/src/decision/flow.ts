import { FlowMark } from '#libs/database';
import { ask } from './examine.js';
import { lockFlow, saveMarks } from '../masking/flow-marks.js';
import type { Call } from '../request.js';
import { demanding, objecting, type Outcome } from '../step.js';
import { isUnmet } from './approve.js';

/** Checks and marks in one transaction, so that two calls that exclude each other cannot both pass. */
export function flow(call: Call): Promise<Outcome> | undefined {
  const { services, tenant, caller, subject, callId, continuation } = call;
  const { policy, id: tenantId } = tenant;
  const rules = ask(call, 'flowRules');
  const marks = policy.flows.marksOfCalling(subject);
  if (rules.length === 0 && marks.length === 0) return undefined;

  return services.database.forTenant(tenantId, async (tx) => {
    await lockFlow(tx, caller.id);
    const known =
      rules.length > 0 ? await tx.manager.findBy(FlowMark, { tenantId, callerId: caller.id }) : [];
    // A call that is decided again, or continued, does not come after itself.
    const earlier = known.flatMap((mark) => {
      if (mark.callId !== callId && mark.callId !== continuation?.callId) return [mark];
      return mark.previousAt ? [{ ...mark, markedAt: mark.previousAt }] : [];
    });
    const { objections, demands } = policy.flows.judge(rules, earlier, new Date());
    const outcome = objecting(
      objections.map((objection) => ({ ...objection, code: 'flow_not_allowed' })),
      demanding(demands),
    );
    const all = [...(call.notes?.demands ?? []), ...(outcome.notes?.demands ?? [])];
    const mustWait = isUnmet(all, call) && !call.exchange.approved;
    if (outcome.decision !== 'deny' && !mustWait)
      await saveMarks(tx, caller.id, marks, callId, continuation?.callId);
    return outcome;
  });
}
