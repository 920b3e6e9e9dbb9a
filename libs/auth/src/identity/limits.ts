import { TOKEN_ID_LENGTH } from '#libs/contracts/codes';

/** Tokens */
export const TOKEN_LIMITS = {
  /** How far a token's times may be off */
  skewSeconds: 30,
  /** How far a DPoP proof's time may be off */
  proofAgeSeconds: 60,
  /** A token's `sub` or `jti` */
  identifierLength: TOKEN_ID_LENGTH,
  /** Trusted issuers of a tenant */
  issuersPerTenant: 50,
  /** Keys in a key set */
  keysPerSet: 100,
  /** A discovery document or a key set */
  documentBytes: 256 * 1024,
  /** The time to fetch either */
  fetchTimeoutMs: 5000,
  /** After this long, a key set is fetched again */
  keySetFreshMs: 5 * 60_000,
  /** While its provider is down, a key set serves until it is this old */
  keySetUsableMs: 60 * 60_000,
  /** The least time between two fetches of a key set for an unknown `kid` */
  refetchEveryMs: 5000,
  /** How long the proxy remembers a good signature */
  verifiedForMs: 60_000,
  /** From `iat` to `exp`, for a single-use token */
  singleUseLifetimeSeconds: 86_400,
  /** A tenant's used token ids that have not expired. One person may have a tenth of them. */
  usedTokensPerTenant: 250_000,
} as const;
