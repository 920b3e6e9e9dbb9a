import { objecting, PASS, stateless } from '../check.js';

export const TENANT_SUSPENDED = {
  code: 'tenant_suspended',
  reason: 'the operator of Gatehouse has suspended this tenant',
} as const;

const REFUSALS = {
  tenant: TENANT_SUSPENDED,
  caller: { code: 'caller_suspended', reason: 'this caller is suspended' },
} as const;

export const suspension = stateless({
  id: 'suspension',
  appliesTo: ['call', 'running'],
  codes: ['caller_suspended'],
  prepare: ({ suspended }) => (suspended ? objecting(REFUSALS[suspended]) : PASS),
  recall: (_input, { code }) => (code === 'caller_suspended' ? objecting(REFUSALS.caller) : PASS),
});
