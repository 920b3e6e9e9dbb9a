import type { Frequency } from '#libs/database';

/** The start of the UTC day, week or month that is `offset` from that of `time`. Weeks start on Monday. */
export function startOfPeriod(frequency: Frequency, time: Date, offset = 0): Date {
  const [year, month, day] = [time.getUTCFullYear(), time.getUTCMonth(), time.getUTCDate()];
  switch (frequency) {
    case 'daily':
      return new Date(Date.UTC(year, month, day + offset));
    case 'weekly':
      return new Date(Date.UTC(year, month, day - ((time.getUTCDay() + 6) % 7) + 7 * offset));
    case 'monthly':
      return new Date(Date.UTC(year, month + offset));
  }
}

/** A report includes both of its ends, so it stops a millisecond before the next period. */
export const periodEndingAt = (frequency: Frequency, end: Date): { from: Date; to: Date } => ({
  from: startOfPeriod(frequency, end, -1),
  to: new Date(end.getTime() - 1),
});
