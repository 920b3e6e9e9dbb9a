import { z } from 'zod';
import { triggerOf } from '#libs/audit';
import { EVENT_TYPES } from '#libs/contracts/event-types';
import type { Verification } from '#libs/database';
import { checkTimeRange, timeRange, timestamp } from '../http/fields.js';
import { ByNumber } from '../http/paging.js';
import { pick } from '../http/views.js';

const filter = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().max(1000).optional().describe(description);

export const EventQuery = ByNumber.extend({
  type: z.enum(EVENT_TYPES).optional(),
  caller: filter('The id, not the name, of the agent, member or person that acted'),
  session: filter('An MCP session id'),
  tool: filter('Exactly, as server/tool'),
  decision: z.enum(['allow', 'deny', 'hold']).optional(),
  ...timeRange,
  order: z.enum(['asc', 'desc']).default('asc'),
}).superRefine(checkTimeRange);
export type EventQuery = z.infer<typeof EventQuery>;

export const eventSchema = z
  .looseObject({
    seq: z.int(),
    time: timestamp,
    type: z.string(),
    id: z.uuid(),
    actor: z.string().nullable(),
    outcome: z.string(),
    hash: z.string(),
    callId: z.string().optional(),
    session: z.string().nullable().optional(),
    tool: z.string().optional(),
    decision: z.enum(['allow', 'deny', 'hold']).optional(),
    code: z.string().nullable().optional(),
    damaged: z.unknown().optional().describe('The fields of a tampered event that fit no schema'),
  })
  .meta({
    title: 'Event',
    description: 'Each type adds the fields of the component with its name, such as tool.call',
  });

export const callSchema = z.object({
  callId: z.string(),
  outcome: z
    .string()
    .describe(
      "The result's outcome; refused; held; or unknown, for an allowed call with no result",
    ),
  call: eventSchema.describe('Its last decision'),
  held: eventSchema.nullable().describe('The decision that made it wait'),
  approval: z.object({ id: z.uuid(), status: z.string(), events: z.array(eventSchema) }).nullable(),
  result: eventSchema.nullable(),
});

export const VerificationView = z.object({
  id: z.uuid(),
  trigger: z.enum(['daily', 'request', 'checkpoint']),
  status: z.enum(['running', 'intact', 'gap', 'broken']),
  records: z.int().nullable(),
  firstBadSeq: z.int().nullable(),
  reason: z.string().nullable(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});
export type VerificationView = z.infer<typeof VerificationView>;

export const publicKeySchema = z.object({
  keyId: z.uuid(),
  fingerprint: z.string().describe('For gatehouse verify --key'),
  publicKey: z.string().describe('Ed25519, in PEM'),
  endorsement: z.string().nullable().describe('Its signature by the key before it'),
});

export const verificationView = (run: Verification): VerificationView =>
  pick(VerificationView, { ...run, trigger: triggerOf(run) });
