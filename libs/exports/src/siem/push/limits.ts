/** Pushing to a SIEM */
export const PUSH_LIMITS = {
  /** Destinations of a tenant */
  destinationsPerTenant: 5,
  /** Events in one request */
  batchEvents: 500,
  /** The body of one request */
  batchBytes: 1_000_000,
  /** The wait for the receiver's answer */
  timeoutMs: 15_000,
  /** The longest pause between retries, before up to a fifth is added at random */
  longestBackoffMs: 5 * 60_000,
} as const;

/** Doubles from a second, with jitter, so that what failed together does not return together. */
export const backoffMs = (failures: number): number =>
  Math.min(1000 * 2 ** (failures - 1), PUSH_LIMITS.longestBackoffMs) * (1 + Math.random() / 5);
