import type { Issuer } from '#libs/database';
import type { JsonObject } from '#libs/base/json';
import { TOKEN_LIMITS } from './limits.js';
import { TokenRefused } from './token-refused.js';

export type Claims = JsonObject & {
  readonly sub: string;
  readonly iat: number;
  readonly exp: number;
};

type Expected = Pick<Issuer, 'issuer' | 'audience' | 'replay' | 'markedBy'>;

const isTime = (value: unknown): value is number => Number.isFinite(value);
const isIdentifier = (value: unknown): value is string =>
  typeof value === 'string' && value !== '' && value.length <= TOKEN_LIMITS.identifierLength;

/** A token for the API names no other audience, so no other service can bring one here. */
export function isAddressedTo({ audience, markedBy }: Expected, { aud }: JsonObject): boolean {
  const audiences: unknown[] = [aud].flat();
  return audiences.includes(audience) && (!markedBy || audiences.length === 1);
}

/** The claim rules of both apps, for a payload whose signature is good. */
export function checkClaims(payload: JsonObject, expected: Expected, nowMs = Date.now()): Claims {
  if (payload.iss !== expected.issuer) throw new TokenRefused('token_issuer_unknown');
  if (!isAddressedTo(expected, payload)) throw new TokenRefused('token_audience_mismatch');

  const { sub, iat, exp, nbf = iat, jti } = payload;
  if (!isIdentifier(sub) || !isTime(iat) || !isTime(exp) || !isTime(nbf))
    throw new TokenRefused('token_claim_missing');
  if (nowMs >= acceptedUntil({ exp })) throw new TokenRefused('token_expired');
  if (Math.max(iat, nbf) > nowMs / 1000 + TOKEN_LIMITS.skewSeconds)
    throw new TokenRefused('token_not_yet_valid');

  if (expected.replay === 'single-use') {
    if (!isIdentifier(jti)) throw new TokenRefused('token_claim_missing');
    if (exp - iat > TOKEN_LIMITS.singleUseLifetimeSeconds)
      throw new TokenRefused('token_lifetime_too_long');
  }
  return payload as Claims;
}

/** In milliseconds since 1970. */
export function acceptedUntil({ exp }: { readonly exp: number }): number {
  return (exp + TOKEN_LIMITS.skewSeconds) * 1000;
}
