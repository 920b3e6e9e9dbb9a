/** Scheduled reports */
export const SCHEDULE_LIMITS = {
  /** Schedules of a tenant */
  schedulesPerTenant: 10,
  /** The wait after a period ends, since an event gets its time before it is committed */
  graceMs: 5 * 60_000,
  /** Missed periods that are made up after downtime or a pause */
  periodsMadeUp: { daily: 31, weekly: 13, monthly: 12 },
} as const;
