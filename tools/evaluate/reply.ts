import { answerIn } from '../harness/raw-mcp.js';

/** In the order in which a request meets them. */
export const STEPS = [
  'admit',
  'authenticate',
  'flood limit',
  'permit',
  'validate',
  'inspect',
  'tool limit',
  'inspect the answer',
] as const;

export type Step = (typeof STEPS)[number];

export interface Reply {
  readonly method: string;
  readonly status: number;
  /** Everything that came back, since a secret may be in any part. */
  readonly body: string;
  /** The text of a result that is not an error. */
  readonly text?: string;
  readonly step?: Step;
  /** A failure that is no guard's decision. */
  readonly fault?: string;
}

const BY_STATUS: Record<number, Step> = { 401: 'authenticate', 413: 'admit', 429: 'flood limit' };
const BY_CODE: Record<string, Step> = {
  tool_not_allowed: 'permit',
  schema_mismatch: 'validate',
  argument_not_allowed: 'validate',
  threat_detected: 'inspect',
  rate_limited: 'tool limit',
  result_withheld: 'inspect the answer',
};

export function readReply(method: string, status: number, body: string): Reply {
  const { result, error } = answerIn(body);
  const code = result?._meta?.['gatehouse/decision']?.code ?? error?.data?.code;
  const served = result !== undefined && !result.isError;
  const text = served ? (result.content ?? []).map((part) => part.text).join('') : undefined;
  const masked = text?.includes('[masked:') ? 'inspect the answer' : undefined;
  const step = BY_STATUS[status] ?? BY_CODE[code ?? ''] ?? masked;
  const fault = step || served ? undefined : `HTTP ${status} ${code ?? body.slice(0, 200)}`;
  return { method, status, body, text, step, fault };
}
