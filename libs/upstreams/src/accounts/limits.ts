/** Accounts at servers */
export const ACCOUNT_LIMITS = {
  /** One answer from a server's OAuth provider */
  fetch: { maxBytes: 256 * 1024, timeoutMs: 10_000 },
  /** How long one process has to renew a token, which covers its request and one repeat */
  leaseMs: 20_000,
  /** The time to finish linking an account */
  attemptMs: 600_000,
  /** The lifetime of the JWT that Gatehouse signs for a token exchange */
  subjectTokenSeconds: 60,
  /** The assumed lifetime of a token that Gatehouse fetched itself, and that came without one */
  assumedLifetimeMs: 300_000,
  /** A token from the provider */
  tokenLength: 12_000,
} as const;
