import type { KeyObject } from 'node:crypto';
import { decodeJwt, decodeProtectedHeader } from 'jose';
import { LRUCache } from 'lru-cache';
import { Egress, type EgressSettings } from '#libs/platform/egress';
import { clip, type JsonObject } from '#libs/base/json';
import { loggableText, type Logger } from '#libs/platform/log';
import { isAddressedTo } from './claims.js';
import { selectKey } from './key-set.js';
import { fetchKeySet } from './provider.js';
import { RemoteKeySet } from './remote-key-set.js';
import { TokenRefused } from './token-refused.js';
import type { TrustedIssuer } from './trusted-issuer.js';

/** What a token is to be verified with. Nothing is verified yet. */
export interface Resolved {
  readonly issuer: TrustedIssuer;
  readonly algorithm: string;
  readonly key: KeyObject;
  readonly payload: JsonObject;
}

const MAX_KEY_SETS = 5000;
const MISMATCHES_LOGGED_PER_MINUTE = 20;

export const looksLikeToken = (credential: string): boolean => credential.includes('.');

function decode(token: string): { alg: string; kid?: string; payload: JsonObject } {
  try {
    const { alg, kid, crit } = decodeProtectedHeader(token);
    const wellFormed =
      /^[\w-]+\.[\w-]+\.[\w-]*$/.test(token) && (kid === undefined || typeof kid === 'string');
    if (wellFormed && typeof alg === 'string' && crit === undefined)
      return { alg, kid, payload: decodeJwt(token) };
  } catch {
    // Refused below, like any other.
  }
  throw new TokenRefused('token_malformed');
}

/** Of two entries that fit, the stricter one wins, so a second audience lifts no protection. */
export function issuerFor(
  issuers: readonly TrustedIssuer[],
  payload: JsonObject,
): TrustedIssuer | undefined {
  const fitting = issuers.filter(
    ({ row }) => row.issuer === payload.iss && isAddressedTo(row, payload),
  );
  const withMode = (mode: string): TrustedIssuer | undefined =>
    fitting.find(({ row }) => row.replay === mode);
  return withMode('dpop') ?? withMode('single-use') ?? fitting[0];
}

function mismatchOf(issuers: readonly TrustedIssuer[], { iss, aud }: JsonObject): TokenRefused {
  const named = issuers.filter(({ row }) => row.issuer === iss);
  const [code, expected, value] =
    named.length > 0
      ? (['token_audience_mismatch', named.map(({ row }) => row.audience), aud] as const)
      : (['token_issuer_unknown', issuers.map(({ row }) => row.issuer), iss] as const);
  const received = [value].flat().filter((text) => typeof text === 'string');
  return new TokenRefused(code, {
    expected: [...new Set(expected)],
    received: clip(received.join(', '), 500),
  });
}

/** Finds a token's key for both apps. Keys and URLs in the token's own header are never used. */
export class KeyResolver {
  private readonly egress: Egress;
  private readonly keySets = new LRUCache<string, RemoteKeySet>({ max: MAX_KEY_SETS });
  private readonly linesLogged = new LRUCache<string, { count: number }>({
    max: MAX_KEY_SETS,
    ttl: 60_000,
  });

  constructor(
    settings: EgressSettings,
    private readonly log: Logger,
  ) {
    this.egress = new Egress(settings);
  }

  /** Throws TokenRefused, or ProviderFailure if the issuer's keys cannot be had. */
  async resolve(
    token: string,
    tenant: { readonly slug: string; readonly issuers: readonly TrustedIssuer[] },
  ): Promise<Resolved> {
    const { alg: algorithm, kid, payload } = decode(token);
    const issuer = issuerFor(tenant.issuers, payload);
    if (!issuer) throw mismatchOf(tenant.issuers, payload);
    const { tenantId, algorithms, jwksUrl } = issuer.row;
    if (!algorithms.includes(algorithm)) throw new TokenRefused('token_algorithm_not_allowed');

    const key = jwksUrl
      ? await this.keySetAt(tenantId, tenant.slug, jwksUrl).find(algorithm, kid)
      : selectKey(issuer.storedKeys, algorithm, kid);
    if (!key) throw new TokenRefused('token_key_unknown');
    return { issuer, algorithm, key, payload };
  }

  /** A mismatch is most often a setting that is off by a slash, so the operator gets both values. */
  logMismatch(slug: string, { code, mismatch }: TokenRefused): void {
    // A proof's mismatch is no fault of a setting, and holds any text that its sender likes.
    if (!mismatch || code === 'token_proof_invalid') return;
    let lines = this.linesLogged.get(slug);
    if (!lines) this.linesLogged.set(slug, (lines = { count: 0 }));
    if (lines.count++ < MISMATCHES_LOGGED_PER_MINUTE)
      this.log.warn({ tenant: slug, code, ...mismatch }, 'a token matches no listed issuer');
  }

  close(): Promise<void> {
    return this.egress.close();
  }

  /** Each tenant has its own, so none can use up another's refetches. */
  private keySetAt(tenantId: string, slug: string, url: string): RemoteKeySet {
    const place = `${tenantId}/${url}`;
    let keySet = this.keySets.get(place);
    if (!keySet) {
      keySet = new RemoteKeySet(() =>
        fetchKeySet(this.egress, url).catch((error: unknown) => {
          this.log.warn({ tenant: slug, cause: loggableText(error) }, 'a key set was not fetched');
          throw error;
        }),
      );
      this.keySets.set(place, keySet);
    }
    return keySet;
  }
}
