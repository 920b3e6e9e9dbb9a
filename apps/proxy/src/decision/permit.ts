import { checkPermission } from '#libs/policy/engine';
import { ask } from './examine.js';
import type { Call, Notes, Verdict } from '../request.js';

export { notAllowed } from '#libs/policy/engine';

export const permit = (call: Call): Verdict & { readonly notes?: Notes } => ask(call, 'permission');

/** Whether any arguments could be allowed. */
export const permitByName = ({ tenant: { policy }, caller, subject, host }: Call): Verdict =>
  checkPermission({
    policy,
    call: { caller, tool: subject, now: new Date() },
    exists: host !== undefined,
  });
