import { z } from 'zod';
import { SIEM_FORMATS, type SiemDestination } from '#libs/database';
import { PUSH_LIMITS, type Lag } from '#libs/exports/siem';
import { label, outboundUrl, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';
import { httpFields } from '../servers/target.schemas.js';

const url = httpFields.url.describe('Stored encrypted; only its origin is shown again');
const { headers } = httpFields;
const credential = z.string().trim().min(1).max(2000);
const oauth = z
  .strictObject({
    tokenUrl: outboundUrl().describe('https://login.microsoftonline.com/TENANT/oauth2/v2.0/token'),
    clientId: credential,
    clientSecret: credential,
  })
  .describe('The app registration, for the format sentinel. Stored encrypted, and never shown.');
const format = z.enum(SIEM_FORMATS);
const batchSize = z.int().min(1).max(PUSH_LIMITS.batchEvents);
const start = z
  .union([z.literal('now'), z.int().min(1)], 'must be "now" or the number of a record')
  .describe('The first record to send');

export const AddDestination = z.strictObject({
  url,
  headers: headers.default({}),
  oauth: oauth.optional(),
  format: format.optional().describe('By default ndjson. A URL that ends in /_bulk must name one.'),
  batchSize: batchSize.default(PUSH_LIMITS.batchEvents),
  start: start.default('now'),
  description: label.nullable().default(null),
});
export type AddDestination = z.infer<typeof AddDestination>;

export const EditDestination = z
  .strictObject({
    url,
    headers,
    oauth: oauth.partial({ tokenUrl: true, clientId: true }),
    format,
    batchSize,
    start,
    description: label.nullable(),
    enabled: z.boolean(),
    dismissUpTo: z.int().min(1).describe('Gives up on the rejected events up to this record'),
  })
  .partial();
export type EditDestination = z.infer<typeof EditDestination>;

const settingsSchema = z.object({
  id: z.uuid(),
  origin: z.string().describe("The URL's scheme, host and port"),
  format,
  batchSize,
  description: z.string().nullable(),
  enabled: z.boolean(),
  cursor: z.int().describe('The next batch begins after this record'),
});

export const DestinationView = settingsSchema.extend({
  lag: z.object({
    records: z.int().describe('Chained records after the cursor'),
    seconds: z.int().describe('The age of the first of them'),
  }),
  rejected: z.int().describe('Events before the cursor that the receiver has refused so far'),
  deliveredAt: timestamp.nullable().describe('When the receiver last took a batch'),
  failures: z.int().describe('Attempts that failed since then, or since an edit'),
  lastError: z
    .object({ at: timestamp, httpStatus: z.int().nullable(), message: z.string() })
    .nullable(),
  nextAttemptAt: timestamp.nullable().describe('While it waits after a failure'),
  createdAt: timestamp,
});
export type DestinationView = z.infer<typeof DestinationView>;

export const EditedDestination = DestinationView.extend({ warnings: z.array(z.string()) });
export type EditedDestination = z.infer<typeof EditedDestination>;

export const RejectedEventView = z.object({
  seq: z.int(),
  reason: z.string(),
  attempts: z.int(),
  stubDelivered: z.boolean().describe("The receiver has the event's type, time, actor and outcome"),
  rejectedAt: timestamp,
  retryAt: timestamp,
});
export type RejectedEventView = z.infer<typeof RejectedEventView>;

/** What an audit event says of a destination. */
export const settingsOf = (row: SiemDestination): z.infer<typeof settingsSchema> =>
  pick(settingsSchema, { ...row, cursor: row.cursorSeq });

export function destinationView(row: SiemDestination, lag: Lag, rejected: number): DestinationView {
  const nextAttemptAt = row.enabled && row.failures > 0 && !row.lease ? row.freeAt : null;
  return pick(DestinationView, { ...row, cursor: row.cursorSeq, lag, rejected, nextAttemptAt });
}
