const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Company login and OAuth clients */
export const LOGIN_LIMITS = {
  /** The longest time until a login is checked with the provider again, or an access token ends */
  longestRecheckMs: 15 * MINUTE,
  /** The time to finish signing in */
  attemptMs: 10 * MINUTE,
  /** A browser's session */
  browserSessionMs: 12 * HOUR,
  /** A login, and its refresh tokens */
  loginMs: 30 * DAY,
  /** Logins of one person. The most recently used are kept. */
  loginsPerPerson: 50,
  /** A person's groups. Past it, only the groups that the settings name are kept. */
  groupsPerPerson: 1000,
  /** The provider's claims that a condition sees, the smallest first */
  claimsInTokenBytes: 4096,
  /** How long a registered client is kept if nobody has agreed to it */
  unusedClientMs: 7 * DAY,
  /** How long it is kept after someone last agreed to it */
  usedClientMs: 365 * DAY,
  /** A client's registration */
  clientBytes: 8192,
  /** One answer from the identity provider, or a client's metadata document */
  fetch: { maxBytes: 256 * 1024, timeoutMs: 5000 },
} as const;
