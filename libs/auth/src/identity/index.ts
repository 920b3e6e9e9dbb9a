export { bearerToken, hashApiKey, isUsable, mintApiKey, tenantOfApiKey } from './api-key.js';
export { agentAsCaller, type Caller } from './caller.js';
export { acceptedUntil, checkClaims, type Claims } from './claims.js';
export { boundKeyOf, checkProof, PROOF_ALGORITHMS } from './dpop.js';
export { KeyResolver, looksLikeToken, type Resolved } from './key-resolver.js';
export { KEY_ALGORITHMS, readKeySet, SECRET_ALGORITHMS } from './key-set.js';
export { TOKEN_LIMITS } from './limits.js';
export {
  addressesIn,
  addressOf,
  claimAt,
  foldName,
  isLeftOut,
  isPersonId,
  nameOf,
  personAsCaller,
  personId,
} from './person.js';
export { discover, fetchKeySet, ProviderFailure } from './provider.js';
export { TokenRefused, type Mismatch } from './token-refused.js';
export { TokenVerifier } from './token-verifier.js';
export { sealSecret, TrustedIssuer } from './trusted-issuer.js';
export { KeyUses } from './key-uses.js';
