import { checkThreat } from '#libs/policy/engine';
import { ask } from './examine.js';
import type { Call, Verdict } from '../request.js';
import { objecting, type Outcome } from '../step.js';

export const withoutPlaceholders = (call: Call): Verdict | undefined => ask(call, 'placeholder');

export function inspect(call: Call): Outcome {
  const findings = ask(call, 'findings');
  const { objections, threat } = checkThreat(call.tenant.policy, call.subject, findings);
  return objecting(objections, { threat });
}
