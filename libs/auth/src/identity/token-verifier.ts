import { createHash } from 'node:crypto';
import { compactVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { checkClaims, type Claims } from './claims.js';
import { issuerFor, type KeyResolver } from './key-resolver.js';
import { TOKEN_LIMITS } from './limits.js';
import { isLeftOut, personId } from './person.js';
import { TokenRefused } from './token-refused.js';
import type { TrustedIssuer } from './trusted-issuer.js';

interface TrustingTenant {
  readonly id: string;
  readonly slug: string;
  readonly issuers: readonly TrustedIssuer[];
}

export interface VerifiedToken {
  readonly personId: string;
  readonly claims: Claims;
  /** Its issuer among these, unless that was removed or no longer trusts the token's key. */
  readonly issuerIn: (issuers: readonly TrustedIssuer[]) => TrustedIssuer | undefined;
}

const CACHED_TOKENS = 20_000;
const CACHED_CHARACTERS = 32 * 2 ** 20;

/** Verifies the proxy's tokens. Only the signature's check is cached; the rules run every time. */
export class TokenVerifier {
  private readonly verified = new LRUCache<string, VerifiedToken>({
    max: CACHED_TOKENS,
    maxSize: CACHED_CHARACTERS,
    ttl: TOKEN_LIMITS.verifiedForMs,
  });

  constructor(private readonly resolver: KeyResolver) {}

  async verify(
    text: string,
    tenant: TrustingTenant,
  ): Promise<{ token: VerifiedToken; issuer: TrustedIssuer }> {
    const place = `${tenant.id}/${createHash('sha256').update(text).digest('base64')}`;
    const cached = this.verified.get(place);
    const trusting = cached?.issuerIn(tenant.issuers);
    if (cached && trusting) {
      checkClaims(cached.claims, trusting.row);
      return { token: cached, issuer: trusting };
    }

    const { issuer, algorithm, key, payload } = await this.resolver.resolve(text, tenant);
    await compactVerify(text, key, { algorithms: [algorithm] }).catch(() => {
      throw new TokenRefused('token_signature_invalid');
    });
    const claims = checkClaims(payload, issuer.row);
    const { id, jwksUrl, replay, rolesClaim } = issuer.row;
    // With no roles, its holder would also escape the rules that deny something to a role.
    if (isLeftOut(claims, rolesClaim)) throw new TokenRefused('token_roles_left_out');
    const token: VerifiedToken = {
      personId: personId(tenant.id, issuer.row.issuer, claims.sub),
      claims,
      issuerIn(issuers) {
        const latest = issuerFor(issuers, claims);
        if (latest?.row.id !== id || !latest.row.algorithms.includes(algorithm)) return undefined;
        if (isLeftOut(claims, latest.row.rolesClaim)) return undefined;
        const hasKey = jwksUrl
          ? latest.row.jwksUrl === jwksUrl
          : latest.storedKeys.some((stored) => stored.key.equals(key));
        return hasKey ? latest : undefined;
      },
    };
    if (replay !== 'single-use') this.verified.set(place, token, { size: text.length });
    return { token, issuer };
  }
}
