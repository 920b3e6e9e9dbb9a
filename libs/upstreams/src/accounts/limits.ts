/** docs/upstream-accounts.md lists these for users. */
export const ACCOUNT_LIMITS = {
  fetch: { maxBytes: 256 * 1024, timeoutMs: 10_000 },
  /** Longer than the one request that is made under it. */
  leaseMs: 20_000,
  attemptMs: 600_000,
  subjectTokenSeconds: 60,
  /** For a token that Gatehouse fetched itself, and that came without a lifetime. */
  assumedLifetimeMs: 300_000,
  tokenLength: 12_000,
} as const;
