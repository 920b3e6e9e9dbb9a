import type { Denial, PolicyTool } from '#libs/policy';
import type { Denied, Question, Refusal } from './model.js';

export interface Allowed {
  readonly decision: 'allow';
  readonly rule: string | undefined;
  readonly notes: { readonly observed: Refusal[] | undefined };
}

/** The same words for what is missing and what is hidden, so that guessing names reveals nothing. */
export function notAllowed({ subject }: { readonly subject: PolicyTool }): Denied {
  const kind = subject.kind === 'template' ? 'resource' : (subject.kind ?? 'tool');
  return {
    decision: 'deny',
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

export function checkPermission({ policy, call, exists }: Question): Allowed | Denied {
  const refusal = (): Denied => notAllowed({ subject: call.tool });
  const permission = policy.permit(call);
  if (permission.allowed) {
    const observed = permission.observed?.map((denial) => ({
      code: refusal().code,
      rule: denial.rule,
      reason: reasonFor(denial),
      forLog: forLogOf(denial),
    }));
    return exists ? { decision: 'allow', rule: permission.rule, notes: { observed } } : refusal();
  }

  const { rule } = permission;
  const forLog = forLogOf(permission);
  if (!exists || !policy.permit({ ...call, argumentsText: undefined }).allowed)
    return { ...refusal(), rule: policy.denialByName(call), forLog };

  // The caller can see it, so it helps to say that the arguments are at fault.
  return { ...refusal(), rule, reason: reasonFor(permission), forLog };
}
