import { createHash } from 'node:crypto';
import { boundKeyOf, checkProof, TOKEN_LIMITS, TokenRefused } from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import { StateUnavailable } from '#libs/platform/state';
import type { Admitted } from '../request.js';
import type { Snapshot } from '../tenants/snapshot.js';

const AGE_MS = TOKEN_LIMITS.proofAgeSeconds * 1000;
/** Proxies' clocks may differ, and none may accept what is already forgotten. */
export const CLOCK_MARGIN_MS = 30_000;

/** DPoP: a token that is bound to a key works only with a fresh proof by that key, and each proof once. */
export async function requireProof(
  { exchange, services, tenant }: Admitted & { readonly tenant: Snapshot },
  token: string,
  claims: JsonObject,
  required: boolean,
): Promise<void> {
  const thumbprint = boundKeyOf(claims);
  const claimsProof = /^dpop /i.test(exchange.header('authorization') ?? '');
  if (!thumbprint && !required && !claimsProof) return;
  const proof = exchange.header('dpop');
  if (!thumbprint || !claimsProof || !proof) throw new TokenRefused('token_proof_required');
  if (exchange.proofSpent) return;

  const url = services.config.proxyUrl + exchange.path;
  const { jti, iat } = await checkProof(proof, {
    method: exchange.request.method ?? '',
    url,
    token,
    thumbprint,
  });
  // A share for each caller, so that one cannot fill the tenant's record.
  const caller = createHash('sha256')
    .update(JSON.stringify([claims.iss, claims.sub]))
    .digest('base64url');
  const rate = {
    limit: TOKEN_LIMITS.usedTokensPerTenant / 10,
    windowMs: 2 * AGE_MS + CLOCK_MARGIN_MS,
    text: '',
  };
  const isFull = await services.state.spend([{ key: `{${tenant.id}}/proofs/${caller}`, rate }]);
  const use = isFull
    ? 'full'
    : await services.state.redeem({
        book: `${tenant.id}/proofs`,
        id: createHash('sha256')
          .update(thumbprint + jti)
          .digest()
          .toString('base64url', 0, 18),
        ttlMs: Math.ceil(iat * 1000 + AGE_MS - Date.now()) + CLOCK_MARGIN_MS,
        unusedBefore: iat * 1000,
        capacity: TOKEN_LIMITS.usedTokensPerTenant,
      });
  if (use === 'full') throw new StateUnavailable('too many DPoP proofs are remembered');
  if (use !== 'first') throw new TokenRefused('token_proof_replayed');
  exchange.proofSpent = true;
}
