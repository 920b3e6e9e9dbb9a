import { checkSchema } from '#libs/policy/engine';
import { ask } from './examine.js';
import type { Call } from '../request.js';
import { objecting, type Outcome } from '../step.js';

export function matchesSchema(call: Call): Outcome | undefined {
  const mismatch = ask(call, 'mismatch');
  return mismatch ? objecting(checkSchema(call.tenant.policy, call.host, mismatch)) : undefined;
}

export const meetsRequirements = (call: Call): Outcome => objecting(ask(call, 'requirements'));
