import { createHmac, randomBytes } from 'node:crypto';
import type { Webhook } from '#libs/database';
import type { Keyring } from '#libs/keyring';

const PREFIX = 'whsec_';

export interface Endpoint {
  readonly url: string;
  /** The current one, and during an overlap the one before it. */
  readonly secrets: readonly string[];
}

export const newSecret = (): string => PREFIX + randomBytes(32).toString('base64');

export const sealUrl = (
  keyring: Keyring,
  id: string,
  url: string,
): Pick<Webhook, 'origin' | 'sealedUrl'> => ({
  origin: new URL(url).origin,
  sealedUrl: keyring.encrypt(url, `webhook-url/${id}`),
});

export const sealSecret = (keyring: Keyring, id: string, secret: string): Buffer =>
  keyring.encrypt(secret, `webhook-secret/${id}`);

/** When the previous secret stops signing, unless it already has. */
export const overlapEndOf = ({ previousSecretUntil: until }: Webhook): Date | null =>
  until && until > new Date() ? until : null;

export const openEndpoint = (keyring: Keyring, webhook: Webhook): Endpoint => ({
  url: keyring.decrypt(webhook.sealedUrl, `webhook-url/${webhook.id}`),
  secrets: [webhook.sealedSecret, overlapEndOf(webhook) && webhook.sealedPreviousSecret]
    .filter((sealed) => sealed !== null)
    .map((sealed) => keyring.decrypt(sealed, `webhook-secret/${webhook.id}`)),
});

/** The headers of Standard Webhooks. The time is this attempt's, so that a retry is not stale. */
export function signatureHeaders(
  secrets: readonly string[],
  id: string,
  body: string,
): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = secrets.map((secret) => {
    const key = Buffer.from(secret.slice(PREFIX.length), 'base64');
    return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  });
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}
