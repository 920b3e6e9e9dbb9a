import { createHash } from 'node:crypto';
import { calculateJwkThumbprint, EmbeddedJWK, jwtVerify, type JWTVerifyResult } from 'jose';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import { TOKEN_LIMITS } from './limits.js';
import { TokenRefused } from './token-refused.js';

export const PROOF_ALGORITHMS = ['ES256', 'Ed25519', 'EdDSA', 'PS256', 'RS256'] as const;

/** The request that a proof must have been made for. */
export interface Proven {
  readonly method: string;
  readonly url: string;
  readonly token: string;
  readonly thumbprint: string;
}

/** The key that a token is bound to (RFC 9449). */
export function boundKeyOf({ cnf }: JsonObject): string | undefined {
  return isObject(cnf) && typeof cnf.jkt === 'string' ? cnf.jkt : undefined;
}

function expectClaim(claim: string, expected: string, received: unknown): void {
  if (received !== expected)
    throw new TokenRefused('token_proof_invalid', {
      claim,
      expected: [expected],
      received: clip(String(received), 500),
    });
}

function withoutQuery(url: unknown): unknown {
  const parsed = typeof url === 'string' ? URL.parse(url) : null;
  return parsed ? parsed.origin + parsed.pathname : url;
}

/** Returns what the caller must see to be used only once. */
export async function checkProof(
  proof: string,
  request: Proven,
): Promise<{ jti: string; iat: number }> {
  const { payload, protectedHeader } = await jwtVerify(proof, EmbeddedJWK, {
    typ: 'dpop+jwt',
    algorithms: [...PROOF_ALGORITHMS],
  }).catch((): JWTVerifyResult => {
    throw new TokenRefused('token_proof_invalid');
  });
  const { jti, iat, htm, htu, ath } = payload;
  if (typeof jti !== 'string' || jti === '' || typeof iat !== 'number')
    throw new TokenRefused('token_proof_invalid');
  expectClaim('jkt', request.thumbprint, await calculateJwkThumbprint(protectedHeader.jwk ?? {}));
  expectClaim('htm', request.method, htm);
  expectClaim('htu', request.url, withoutQuery(htu));
  expectClaim('ath', createHash('sha256').update(request.token).digest('base64url'), ath);
  const now = Math.floor(Date.now() / 1000);
  if (Math.abs(now - iat) > TOKEN_LIMITS.proofAgeSeconds) expectClaim('iat', String(now), iat);
  return { jti, iat };
}
