import { isLoopback } from '#libs/platform/config';
import { fetchThrough, type Egress } from '#libs/platform/egress';
import { clip, isObject } from '#libs/base/json';
import { LOGIN_LIMITS } from './limits.js';
import { isSameIssuer } from './quirks.js';

const ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'jwks_uri'] as const;

export const isPlainLoopback = (url: URL): boolean =>
  url.protocol === 'http:' && isLoopback(url.hostname);

/** The provider's metadata as JSON text. Throws, with the cause, unless people could sign in there. */
export async function discoverProvider(egress: Egress, issuer: string): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetchThrough(egress, LOGIN_LIMITS.fetch)(url);
  if (!response.ok) throw new Error(`${url} answered with HTTP ${response.status}`);
  const metadata: unknown = await response.json().catch(() => undefined);
  if (!isObject(metadata)) throw new Error(`${url} is not a JSON object`);
  if (typeof metadata.issuer !== 'string' || !isSameIssuer(metadata.issuer, issuer))
    throw new Error(
      `it calls itself ${clip(String(metadata.issuer))}, so give exactly that, and not ${issuer}`,
    );
  const isLocal = isPlainLoopback(new URL(issuer));
  for (const name of ENDPOINTS) {
    const endpoint = URL.parse(String(metadata[name]));
    const isSafe =
      endpoint && (endpoint.protocol === 'https:' || (isLocal && isPlainLoopback(endpoint)));
    if (!isSafe) throw new Error(`it has no https ${name}`);
  }
  return JSON.stringify(metadata);
}
