import { z } from 'zod';
import { FREQUENCIES, REPORT_FORMATS, type ReportSchedule } from '#libs/database';
import { periodEndingAt, SCHEDULE_LIMITS } from '#libs/exports/siem';
import { label, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const format = z.enum(REPORT_FORMATS);
const frequency = z.enum(FREQUENCIES).describe('In UTC; weeks start on Monday');

export const AddSchedule = z.strictObject({
  format,
  frequency,
  description: label.nullable().default(null),
});
export type AddSchedule = z.infer<typeof AddSchedule>;

/** Without `frequency`, since periods of another length would overlap or leave a hole. */
export const EditSchedule = z
  .strictObject({ format, description: label.nullable(), enabled: z.boolean() })
  .partial();
export type EditSchedule = z.infer<typeof EditSchedule>;

export const ScheduleView = z.object({
  id: z.uuid(),
  format,
  frequency,
  description: z.string().nullable(),
  enabled: z.boolean(),
  next: z
    .object({ from: timestamp, to: timestamp, dueAt: timestamp })
    .describe('The first period that has no report yet'),
  lastReportId: z.uuid().nullable(),
  createdAt: timestamp,
});
export type ScheduleView = z.infer<typeof ScheduleView>;

export function scheduleView(row: ReportSchedule): ScheduleView {
  const { from, to } = periodEndingAt(row.frequency, row.periodEnd);
  const dueAt = new Date(row.periodEnd.getTime() + SCHEDULE_LIMITS.graceMs);
  const next = { from: from.toISOString(), to: to.toISOString(), dueAt: dueAt.toISOString() };
  return pick(ScheduleView, { ...row, next });
}
