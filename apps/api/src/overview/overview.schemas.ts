import { z } from 'zod';
import { VerificationView } from '../audit/audit.schemas.js';
import { timestamp } from '../http/fields.js';

export const OverviewQuery = z.strictObject({
  period: z.enum(['1h', '24h', '7d', '30d']).default('24h'),
});
export type OverviewQuery = z.infer<typeof OverviewQuery>;

const counts = z.object({
  allowed: z.int(),
  refused: z.int().describe('Denied calls, and requests turned away before they became calls'),
  held: z.int().describe('A held call counts again when it is allowed or refused'),
});

export const Alert = z.object({
  seq: z.int(),
  time: timestamp,
  type: z.enum([
    'threat.alert',
    'tool.changed',
    'server.certificate_expiring',
    'connector.disconnected',
    'siem.failing',
    'audit.broken',
  ]),
  summary: z.string().describe('One sentence, in plain text'),
  callId: z.string().optional(),
  tool: z.string().optional(),
  server: z.string().optional(),
  connector: z.string().optional(),
  destinationId: z.uuid().optional(),
  caller: z.object({ id: z.string().nullable(), name: z.string().nullable() }).optional(),
  decision: z.string().optional(),
  threatScore: z.number().optional(),
  verificationId: z.uuid().optional(),
});
export type Alert = z.infer<typeof Alert>;

export const Overview = z.object({
  from: timestamp.describe('The start of the first bucket'),
  to: timestamp.describe('Now, which is inside the last bucket'),
  bucketSeconds: z.int(),
  totals: counts,
  series: z
    .array(z.object({ time: timestamp, ...counts.shape }))
    .describe('Every bucket, in order'),
  tools: z
    .array(z.object({ tool: z.string(), calls: z.int(), allowed: z.int(), refused: z.int() }))
    .describe('The busiest registered tools. A call that is neither allowed nor refused was held.'),
  refusals: z
    .array(z.object({ code: z.string(), count: z.int() }))
    .describe('The most frequent codes'),
  limits: z
    .array(
      z.object({
        tool: z.string().nullable().describe('Null for all requests, or for prompts and resources'),
        rule: z.string().describe('The setting, such as limits.perTool'),
        rate: z.string(),
        refused: z.int(),
        canRaise: z.boolean().describe("Whether it is a tool's limit that is still in force"),
      }),
    )
    .describe('The rate limits that refused most'),
  alerts: z.array(Alert).describe('The newest of the period, newest first'),
  chain: z.object({
    records: z.int(),
    lastEventAt: timestamp.nullable(),
    lastCheckpoint: z.object({ seq: z.int(), time: timestamp }).nullable(),
    lastVerification: VerificationView.nullable().describe('The last one that has ended'),
  }),
});
export type Overview = z.infer<typeof Overview>;
