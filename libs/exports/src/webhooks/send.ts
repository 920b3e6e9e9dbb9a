import type { Egress } from '#libs/platform/egress';
import { WEBHOOK_LIMITS } from './limits.js';
import { post, type Sent } from './post.js';
import { signatureHeaders, type Endpoint } from './secrets.js';

export interface Message extends Endpoint {
  readonly id: string;
  readonly body: string;
}

/** One signed attempt. */
export function send(
  egress: Egress,
  { url, secrets, id, body }: Message,
  timeoutMs: number = WEBHOOK_LIMITS.timeoutMs,
): Promise<Sent> {
  const headers = { 'content-type': 'application/json', ...signatureHeaders(secrets, id, body) };
  return post(egress, { url, headers, body }, timeoutMs);
}
