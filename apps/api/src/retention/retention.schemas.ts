import { z } from 'zod';
import { ERASURE_STATUSES, type ErasureRequest } from '#libs/database';
import { RETENTION } from '#libs/retention';
import { email, label, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const days = z
  .int('must be a whole number of days')
  .min(RETENTION.shortestDays, `must be at least ${RETENTION.shortestDays}, which is six months`)
  .max(RETENTION.longestDays);

export const Retention = z.strictObject({
  days,
  legalHold: label.nullable().describe('The reason for a hold, which stops retention and erasure'),
});
export type Retention = z.infer<typeof Retention>;

export const editRetentionSchema = Retention.partial();

export const RequestErasure = z
  .strictObject({
    email: email.optional(),
    caller: z.uuid().toLowerCase().optional().describe("A person's id, for one who has no address"),
    reason: label.describe('It stays in the chain for ever, so it must not name the person'),
  })
  .refine((given) => given.email ?? given.caller, 'must have an email or a caller')
  .refine((given) => !given.email || !given.reason.toLowerCase().includes(given.email), {
    path: ['reason'],
    message: 'is kept for ever, so it must not have the address',
  });
export type RequestErasure = z.infer<typeof RequestErasure>;

export const ErasureView = z.object({
  id: z.uuid(),
  status: z.enum(ERASURE_STATUSES),
  erased: z.int().describe('How many details have gone'),
  reason: z.string(),
  requestedBy: z.uuid(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});
export type ErasureView = z.infer<typeof ErasureView>;

export const erasureView = (row: ErasureRequest): ErasureView =>
  pick(ErasureView, { ...row, erased: Number(row.erased) });
