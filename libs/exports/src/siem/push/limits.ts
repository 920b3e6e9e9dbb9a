/** Pushing to a SIEM */
export const PUSH_LIMITS = {
  /** Destinations of a tenant */
  destinationsPerTenant: 5,
  /** Events in one request */
  batchEvents: 500,
  /** The body of one request */
  batchBytes: 1_000_000,
  /** One event, past which its detail is truncated */
  eventBytes: 999_000,
  /** The same for Microsoft Sentinel, which cuts a longer column short */
  sentinelEventBytes: 64_000,
  /** The receiver's answer */
  answerBytes: 4_000_000,
  /** The wait for the receiver's answer */
  timeoutMs: 15_000,
  /** The longest pause between retries, before up to a fifth is added at random */
  longestBackoffMs: 5 * 60_000,
  /** The wait for Splunk's acknowledgment, which doubles with each failure */
  acknowledgmentMs: 60_000,
  /** The longest such wait */
  longestAcknowledgmentMs: 5 * 60_000,
  /** Failed attempts in a row, after which refused events are set aside though no other was taken */
  failuresBeforeSettingAside: 8,
  /** Failed attempts in a row, at which admins are told */
  failuresBeforeNotice: 8,
  /** The pause before a rejected event is sent again, which grows fourfold */
  firstRetryMs: 60_000,
  /** The longest such pause */
  longestRetryMs: 24 * 3_600_000,
} as const;

/** Doubles from a second, with jitter, so that what failed together does not return together. */
export const backoffMs = (failures: number): number =>
  Math.min(1000 * 2 ** (failures - 1), PUSH_LIMITS.longestBackoffMs) * (1 + Math.random() / 5);

export const retryMs = (attempts: number): number =>
  Math.min(PUSH_LIMITS.firstRetryMs * 4 ** (attempts - 1), PUSH_LIMITS.longestRetryMs);
