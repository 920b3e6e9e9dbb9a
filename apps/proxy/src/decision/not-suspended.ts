import { checkSuspension } from '#libs/policy/engine';
import type { Call, Verdict } from '../request.js';

export const TENANT_SUSPENDED = {
  decision: 'deny',
  code: 'tenant_suspended',
  reason: 'the operator of Gatehouse has suspended this tenant',
} as const satisfies Verdict;

/** Only a held or running call meets a suspended tenant here: `route` turns new ones away. */
export const notSuspended = ({ tenant, caller }: Call): Verdict | undefined =>
  tenant.suspended ? TENANT_SUSPENDED : checkSuspension(caller);
