export const DAY_MS = 86_400_000;

/** Retention */
export const RETENTION = {
  /** The shortest retention of details, which is the longest that six months can be */
  shortestDays: 184,
  /** The longest retention of details */
  longestDays: 36_500,
  /** How long a stored report is kept */
  reportDays: 90,
  /** How long an approval is kept after it expires */
  closedApprovalDays: 30,
  /** How long retention pauses after a recovery, so that a lost legal hold can be placed again */
  pauseDays: 7,
  /** How often retention runs for a tenant */
  tidyEveryMs: DAY_MS,
} as const;
