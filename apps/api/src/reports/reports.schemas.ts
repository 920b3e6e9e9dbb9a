import { z } from 'zod';
import { REPORT_FORMATS, type Report } from '#libs/database';
import { checkTimeRange, timeRange, timestamp } from '../http/fields.js';

const format = z.enum(REPORT_FORMATS);

export const RequestReport = z.strictObject({ format, ...timeRange }).superRefine(checkTimeRange);
export type RequestReport = z.infer<typeof RequestReport>;

export const ReportView = z.object({
  id: z.uuid(),
  format,
  from: timestamp.nullable(),
  to: timestamp.nullable(),
  status: z.enum(['running', 'ready', 'failed']),
  events: z.int().optional(),
  bytes: z.int().optional(),
  sha256: z.string().optional(),
  chain: z
    .object({ status: z.enum(['intact', 'gap', 'broken']), firstBadSeq: z.int().nullable() })
    .optional()
    .describe('What verifying the chain found while the report was written'),
  error: z.string().nullable(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});
export type ReportView = z.infer<typeof ReportView>;

export function reportView(report: Report): ReportView {
  return {
    id: report.id,
    format: report.format,
    from: report.fromTime?.toISOString() ?? null,
    to: report.toTime?.toISOString() ?? null,
    status: report.status,
    ...report.summary,
    error: report.error,
    createdAt: report.createdAt.toISOString(),
    finishedAt: report.finishedAt?.toISOString() ?? null,
  };
}
