export const DAY_MS = 86_400_000;

/** docs/retention.md lists these for users. */
export const RETENTION = {
  /** The longest that six months can be. */
  shortestDays: 184,
  longestDays: 36_500,
  reportDays: 90,
  closedApprovalDays: 30,
  /** After a recovery, to place again a legal hold that the restore has lost. */
  pauseDays: 7,
  tidyEveryMs: DAY_MS,
} as const;
