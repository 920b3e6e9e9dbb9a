/** docs/siem.md lists these for users. */
export const SCHEDULE_LIMITS = {
  schedulesPerTenant: 10,
  /** An event has its time before it is committed, so a period's last ones are waited for. */
  graceMs: 5 * 60_000,
  periodsMadeUp: { daily: 31, weekly: 13, monthly: 12 },
} as const;
