import type { Denial, PolicyTool } from '#libs/policy';
import { objecting, stateless } from '../check.js';
import type { Refusal } from '../model.js';

/** The same words for what is missing and what is hidden, so that guessing names reveals nothing. */
function notAllowed(subject: PolicyTool): Refusal {
  const kind = subject.kind === 'template' ? 'resource' : (subject.kind ?? 'tool');
  return {
    code: `${kind}_not_allowed`,
    reason: `the ${kind} does not exist, or the policy does not let this caller use it`,
  };
}

function reasonFor({ cause, rule, limit }: Denial): string {
  if (limit) return `the rule ${rule} cannot judge these arguments within the limit of ${limit}`;
  return {
    no_allow: 'no rule of the policy allows it with these arguments',
    denied: `the rule ${rule} forbids it with these arguments`,
    condition_failed: `the rule ${rule} cannot judge these arguments; one may be missing or of the wrong type, or the rule itself is wrong`,
  }[cause];
}

const forLogOf = ({ rule, cause }: Denial): Refusal['forLog'] => ({
  rule,
  conditionFailed: rule !== undefined && cause !== 'denied',
});

/** The policy's `allow` and `deny` rules. */
export const permission = stateless({
  id: 'permit',
  appliesTo: ['call', 'subscription', 'completion', 'listing', 'running'],
  prepare({ kind, policy, call: asked, host, budget }) {
    // A completion is for a call whose arguments are not known yet.
    const call = kind === 'completion' ? { ...asked, argumentsText: undefined } : asked;
    const permit = policy.permit(call, budget);
    if (permit.allowed && host) {
      const objections = permit.observed?.map((denial) => ({
        ...notAllowed(call.tool),
        rule: denial.rule,
        reason: reasonFor(denial),
        forLog: forLogOf(denial),
        observed: true,
      }));
      return { rule: permit.rule, objections };
    }

    const refusal = notAllowed(call.tool);
    if (permit.allowed || kind === 'listing') return objecting(refusal);
    const forLog = forLogOf(permit);
    if (!host || !policy.permit({ ...call, argumentsText: undefined }).allowed)
      return objecting({ ...refusal, rule: policy.denialByName(call), forLog });
    // The caller can see it, so it helps to say that the arguments are at fault.
    return objecting({ ...refusal, rule: permit.rule, reason: reasonFor(permit), forLog });
  },
});
