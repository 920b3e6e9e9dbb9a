import { TOKEN_ID_LENGTH } from '#libs/contracts/codes';

/** docs/tokens.md lists these for users. */
export const TOKEN_LIMITS = {
  skewSeconds: 30,
  proofAgeSeconds: 60,
  identifierLength: TOKEN_ID_LENGTH,
  issuersPerTenant: 50,
  keysPerSet: 100,
  documentBytes: 256 * 1024,
  fetchTimeoutMs: 5000,
  /** After this long, a key set is fetched again. */
  keySetFreshMs: 5 * 60_000,
  /** While its provider is down, a key set serves until it is this old. */
  keySetUsableMs: 60 * 60_000,
  refetchEveryMs: 5000,
  verifiedForMs: 60_000,
  singleUseLifetimeSeconds: 86_400,
  usedTokensPerTenant: 250_000,
} as const;
