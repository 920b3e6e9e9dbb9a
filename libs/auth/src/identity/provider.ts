import { fetchJson, type Egress } from '#libs/platform/egress';
import { clip, isObject } from '#libs/base/json';
import { describeError } from '#libs/platform/log';
import { readKeySet, type VerificationKey } from './key-set.js';
import { TOKEN_LIMITS } from './limits.js';

/** An identity provider did not serve a document that it should. */
export class ProviderFailure extends Error {
  constructor(url: string, cause: unknown) {
    super(`${clip(url)} cannot be used: ${describeError(cause)}`, { cause });
  }
}

async function fetchDocument<T>(
  egress: Egress,
  url: string,
  read: (document: unknown) => T,
): Promise<T> {
  const { documentBytes: maxBytes, fetchTimeoutMs: timeoutMs } = TOKEN_LIMITS;
  try {
    return read(await fetchJson(egress, url, { maxBytes, timeoutMs }));
  } catch (error) {
    throw new ProviderFailure(url, error);
  }
}

export function fetchKeySet(egress: Egress, url: string): Promise<VerificationKey[]> {
  return fetchDocument(egress, url, readKeySet);
}

interface Discovered {
  readonly discoveryUrl: string;
  readonly jwksUrl: string;
  /** The issuer that the document names, which is not always the one in the tokens. */
  readonly issuer: unknown;
}

function readAt(egress: Egress, discoveryUrl: string): Promise<Discovered> {
  return fetchDocument(egress, discoveryUrl, (document) => {
    const { jwks_uri: uri, issuer } = isObject(document) ? document : { jwks_uri: 0, issuer: 0 };
    const url = typeof uri === 'string' && uri.length <= 2000 ? URL.parse(uri) : null;
    if (!url) throw new Error('it has no valid jwks_uri');
    if (new URL(discoveryUrl).protocol === 'https:' && url.protocol !== 'https:')
      throw new Error('its jwks_uri is not https');
    return { discoveryUrl, jwksUrl: url.href, issuer };
  });
}

/** Without a `discoveryUrl`, tries OpenID Connect's address and then RFC 8414's. */
export async function discover(
  egress: Egress,
  issuer: string,
  discoveryUrl?: string,
): Promise<Discovered> {
  if (discoveryUrl) return readAt(egress, discoveryUrl);
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  try {
    return await readAt(egress, `${origin}${path}/.well-known/openid-configuration`);
  } catch (first) {
    return readAt(egress, `${origin}/.well-known/oauth-authorization-server${path}`).catch(() => {
      throw first;
    });
  }
}
