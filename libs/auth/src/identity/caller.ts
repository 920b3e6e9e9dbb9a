import type { Agent } from '#libs/database';
import type { PolicyCaller } from '#libs/policy';

export interface Caller extends PolicyCaller {
  readonly suspended: boolean;
}

export function agentAsCaller({ id, name, roles, suspendedAt }: Agent): Caller {
  return { id, name, roles, email: '', claims: {}, suspended: suspendedAt !== null };
}
