import { fetchJson, type Egress } from '#libs/platform/egress';
import { clip } from '#libs/base/json';
import { describeError } from '#libs/platform/log';
import { readKeySet, type VerificationKey } from './key-set.js';
import { TOKEN_LIMITS } from './limits.js';

/** An identity provider did not serve a document that it should. */
export class ProviderFailure extends Error {
  constructor(url: string, cause: unknown) {
    super(`${clip(url)} cannot be used: ${describeError(cause)}`, { cause });
  }
}

export async function fetchDocument<T>(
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
