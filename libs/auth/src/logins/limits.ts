const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** docs/login.md and docs/oauth.md list these for users. */
export const LOGIN_LIMITS = {
  /** The provider's word counts for no longer, so no access token lasts longer either. */
  longestRecheckMs: 15 * MINUTE,
  attemptMs: 10 * MINUTE,
  browserSessionMs: 12 * HOUR,
  loginMs: 30 * DAY,
  loginsPerPerson: 50,
  groupsPerPerson: 1000,
  claimsInTokenBytes: 4096,
  unusedClientMs: 7 * DAY,
  usedClientMs: 365 * DAY,
  clientBytes: 8192,
  fetch: { maxBytes: 256 * 1024, timeoutMs: 5000 },
} as const;
