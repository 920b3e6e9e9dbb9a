import { z } from 'zod';
import { CHANGES, CHECKS } from '#libs/policy/engine';
import { isObject } from '#libs/base/json';
import { EXACT_TOOL, exampleSchema, ONE_SUBJECT, parseToolName, subjectIn } from '#libs/policy';
import { parsedText, rateSchema } from '#libs/base/units';
import { checkTimeRange, timeRange, timestamp } from '../http/fields.js';
import { NOT_A_CURSOR } from '../http/paging.js';

const draft = z
  .unknown()
  .refine(
    (value) => typeof value === 'string' || isObject(value),
    'must be a policy document, or its text',
  )
  .transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
  .describe('A policy document, or its YAML or JSON text');

export const Explain = exampleSchema
  .extend({
    caller: z.uuid('must be the id of an agent, or of a person who came with a token').optional(),
    policy: draft.optional(),
  })
  .refine(subjectIn, ONE_SUBJECT)
  .refine(({ roles, caller }) => !roles !== !caller, 'must have either roles or caller');
export type Explain = z.infer<typeof Explain>;

export const Check = z.strictObject({ policy: draft });
export type Check = z.infer<typeof Check>;

export const Replay = z.strictObject({ policy: draft, ...timeRange }).superRefine(checkTimeRange);
export type Replay = z.infer<typeof Replay>;

export const Suggest = z.strictObject(timeRange).superRefine(checkTimeRange);
export type Suggest = z.infer<typeof Suggest>;

export const RaiseLimit = z.strictObject({
  tool: parsedText(parseToolName, EXACT_TOOL).describe('server/tool, in which * is no wildcard'),
  rate: rateSchema.describe(
    'It replaces the limit with the same window, such as 300/min for 60/min',
  ),
});
export type RaiseLimit = z.infer<typeof RaiseLimit>;

export const Checked = z.object({
  faults: z
    .array(z.object({ line: z.int(), field: z.string(), message: z.string() }))
    .readonly()
    .describe('What would refuse a save, failed tests included'),
  warnings: z.array(z.string()).describe('None while there are faults'),
  version: z.int().describe('The version in force'),
  diff: z.string().describe('A unified diff from that version; empty if the texts are the same'),
});
export type Checked = z.infer<typeof Checked>;

const verdict = z.object({
  decision: z.enum(['allow', 'deny', 'hold']),
  code: z.string().nullable(),
  rule: z.string().nullable(),
});

export const Explanation = verdict.extend({
  exists: z.boolean().describe('Whether an enabled server would get the call'),
  steps: z
    .array(
      z.object({
        step: z.enum(CHECKS.map(({ id }) => id)),
        outcome: z.enum(['pass', 'deny', 'hold', 'observed']),
        code: z.string().optional(),
        rule: z.string().optional(),
        reason: z.string().optional(),
        conditionFailed: z
          .literal(true)
          .optional()
          .describe("The rule's condition has no value, which counted against the caller"),
      }),
    )
    .readonly(),
  warnings: z.array(z.string()),
});
export type Explanation = z.infer<typeof Explanation>;

export const ReplayExample = z.object({
  change: z.enum(CHANGES),
  count: z.int().describe('How many calls are like this one'),
  seq: z.int(),
  time: timestamp,
  callId: z.string().optional(),
  tool: z.string().optional(),
  roles: z.array(z.string()).optional(),
  current: verdict.nullable(),
  draft: verdict.nullable(),
  caller: z.object({ id: z.string(), name: z.string() }).optional().describe('Not for a deployer'),
  arguments: z.looseObject({}).optional().describe('As recorded; not for a deployer'),
});
export type ReplayExample = z.infer<typeof ReplayExample>;

export const Replayed = z.object({
  calls: z.int(),
  newlyDenied: z.int(),
  newlyAllowed: z.int(),
  newlyHeld: z.int(),
  undetermined: z.int(),
  examples: z.array(ReplayExample),
  warnings: z
    .array(z.string())
    .describe('Tests that the draft fails, and changes that the counts do not show'),
});
export type Replayed = z.infer<typeof Replayed>;

export const Suggestion = z.object({
  policy: z.string().describe('YAML, which is not saved'),
  version: z.int().describe('The version that it narrows'),
  calls: z.int().describe('The calls that ran in the period'),
  warnings: z.array(z.string()),
});
export type Suggestion = z.infer<typeof Suggestion>;

export const RaisedLimit = z.object({
  policy: z.string().describe('The text with the change, which is not saved'),
  version: z.int().describe('The version that it changes, for If-Match'),
  warnings: z.array(z.string()).describe('The limits that would bind next'),
});
export type RaisedLimit = z.infer<typeof RaisedLimit>;

export const MAX_ROLES = 100;

/** A text column takes no NUL. */
const text = z
  .string()
  .max(1000)
  .regex(/^[^\0]*$/, 'must not contain NUL');

export const AccessQuery = z.strictObject({
  policy: draft.optional(),
  server: text.optional().describe("A server's name"),
  search: text.optional().describe('Part of server/tool, in any case'),
  roles: z.array(text.min(1)).min(1).max(MAX_ROLES).optional().describe('Only these roles'),
  limit: z.int().min(1).max(200).default(50),
  cursor: z
    .string()
    .regex(/^[\w-]{1,4000}$/, NOT_A_CURSOR)
    .optional(),
});
export type AccessQuery = z.infer<typeof AccessQuery>;

const accessSchema = z.object({
  verdict: z
    .enum(['allowed', 'conditional', 'approval', 'denied'])
    .describe('conditional: it depends on the arguments, the caller, the time or earlier calls'),
  rules: z.array(z.string()).describe('The rules behind the verdict; none if no rule allows it'),
});

export const AccessTable = z.object({
  roles: z.array(z.string()).describe('Those that the policy names or an agent holds, by name'),
  moreRoles: z.int().describe(`How many are left out, past the first ${MAX_ROLES}`),
  items: z.array(
    z.object({
      tool: z.string().describe('server/tool'),
      blocked: z
        .enum(['server_disabled', 'tool_changed'])
        .nullable()
        .describe('Why every role is denied, whatever the policy says'),
      access: z.record(z.string(), accessSchema).describe('For a caller with that role alone'),
    }),
  ),
  nextCursor: z.string().nullable(),
});
export type AccessTable = z.infer<typeof AccessTable>;
