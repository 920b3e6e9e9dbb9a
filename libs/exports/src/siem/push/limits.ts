/** docs/siem.md lists these for users. */
export const PUSH_LIMITS = {
  destinationsPerTenant: 5,
  batchEvents: 500,
  batchBytes: 1_000_000,
  timeoutMs: 15_000,
  longestBackoffMs: 5 * 60_000,
} as const;

/** Doubles from a second, with jitter, so that what failed together does not return together. */
export const backoffMs = (failures: number): number =>
  Math.min(1000 * 2 ** (failures - 1), PUSH_LIMITS.longestBackoffMs) * (1 + Math.random() / 5);
