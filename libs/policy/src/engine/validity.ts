import type { Policy, PolicyCall } from '#libs/policy';
import type { Host, Objection } from './model.js';

/** `mismatch` says why the arguments do not fit the tool's pinned schema. */
export function checkSchema(
  policy: Policy,
  host: Pick<Host, 'settings'> | undefined,
  mismatch: string | undefined,
): Objection[] {
  if (!mismatch) return [];
  const observed = policy.observes || host?.settings.validation === 'warn';
  return [{ code: 'schema_mismatch', reason: mismatch, observed }];
}

export function checkRequirements(policy: Policy, call: PolicyCall): Objection[] {
  return policy
    .checkArguments(call)
    .map((objection) => ({ ...objection, code: 'argument_not_allowed' }));
}
