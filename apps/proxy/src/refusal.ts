import type { DenialCode, Refusal as Denial } from '#libs/policy/engine';
import { errorText, resultText, RPC_ERROR } from '#libs/mcp';
import type { Call } from './request.js';

/** Why a call was refused. A released code keeps its meaning. */
export type RefusalCode =
  | DenialCode
  | 'approval_pending'
  | 'approval_denied'
  | 'approval_expired'
  | 'result_withheld'
  | 'invalid_continuation'
  | 'input_not_relayed'
  | 'rate_limited'
  | 'tenant_suspended'
  | 'credential_revoked'
  | 'account_not_linked'
  | 'account_unavailable'
  | 'server_unavailable'
  | 'audit_unavailable'
  | 'state_unavailable'
  | 'internal_error';

export interface Refusal extends Omit<Denial, 'code'> {
  readonly code: RefusalCode;
  /** Of the limit that `rule` names, such as `60/min`. */
  readonly rate?: string;
  readonly retryAfterSeconds?: number;
  /** The page where a person can put it right. */
  readonly link?: string;
}

/** For a tool it is a result and not an error, since only a result reaches the model. */
export function refusalText(
  { message, callId, client, approval }: Call,
  refusal: Refusal,
  lead = 'Gatehouse refused this call',
): string {
  const { code, reason, rule, rate, retryAfterSeconds, link } = refusal;
  const text = `${lead}: ${reason}.`;
  const decision = { code, rule, rate, callId, approvalId: approval?.id, retryAfterSeconds, link };
  if (code === 'invalid_continuation')
    return errorText(message.id, { code: RPC_ERROR.invalidParams, message: text, data: decision });
  if (message.method !== 'tools/call')
    return errorText(message.id, { code: RPC_ERROR.refused, message: text, data: decision });

  const result = {
    resultType: client.era === 'stateless' ? 'complete' : undefined,
    isError: true,
    content: [{ type: 'text', text }],
    _meta: { 'gatehouse/decision': decision },
  };
  return resultText(message.id, JSON.stringify(result));
}
