import { z } from 'zod';

// Released events must keep fitting. So a field is a plain text where today's writer has a fixed
// set of values, and a field that is added later is optional.

export const text = z.string();
export const texts = z.array(text);
export const number = z.number();
export const flag = z.boolean();
export const seq = z.int().min(1);

export const by = z
  .object({ id: text, name: text, email: text, role: text, address: text })
  .extend({ keyId: text, loginId: text, issuer: text, subject: text })
  .partial()
  .extend({ id: text.nullish(), email: text.nullish() })
  .describe('Who acted, and with which credential');

export const caller = z
  .object({ email: text, keyId: text, loginId: text, clientId: text, issuer: text, subject: text })
  .partial()
  .extend({ id: text, name: text, roles: texts })
  .describe('Who called, and with which credential');

export const findings = z
  .array(
    z.object({
      detector: text,
      score: number,
      where: text,
      through: texts,
      inDocument: z.literal(true).optional(),
    }),
  )
  .describe('What the detectors found');

export const annotations = z.object({
  readOnly: flag,
  destructive: flag,
  idempotent: flag,
  openWorld: flag,
});

/** A resource as the API showed it then. Only the fields that readers of the log rely on are named. */
const snapshot = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strip> =>
  z.looseObject(shape);

export const agent = snapshot({ id: text, name: text, roles: texts.optional() });
export const member = snapshot({ id: text, email: text, role: text, personId: text.nullish() });
export const issuer = snapshot({ id: text, issuer: text });
export const provider = snapshot({ issuer: text });
export const server = snapshot({ id: text, name: text });
export const connector = snapshot({ id: text, name: text });
export const toolset = snapshot({ id: text, name: text, tools: texts, mode: text });
export const scimToken = snapshot({ id: text, name: text.nullable() });
export const scimUser = snapshot({
  id: text,
  userName: text,
  email: text.nullable(),
  externalId: text.nullable(),
  active: flag,
});
export const scimGroup = snapshot({ id: text, name: text, externalId: text.nullable() });
export const webhook = snapshot({ id: text, origin: text.optional(), description: text.nullish() });
export const schedule = snapshot({ id: text, format: text, description: text.nullish() });
export const siem = snapshot({ id: text, origin: text });
export const checkpoint = snapshot({ seq, hash: text });

export const tools = z.array(
  z.object({ name: text, digest: text, change: text.optional(), findings: findings.optional() }),
);

const quota = number.nullable();
export const quotas = z.object({
  rate: text.nullable(),
  servers: quota,
  tools: quota,
  agents: quota,
  members: quota,
});

const callKeys = {
  callId: text.describe('Joins a call to its result'),
  session: text.nullish(),
  tool: text.describe(
    'What was asked for, as server/tool, server/uri or server/prompt. A name that only looks like one is in quotes.',
  ),
};

export const call = z.object({
  ...callKeys,
  code: text.nullable().describe('Why it was refused or held'),
  rule: text.nullable().describe('The rule or setting that decided'),
  rate: text.optional().describe('Of the limit that `rule` names'),
  conditionFailed: flag.optional().describe("The rule's condition could not be evaluated"),
  reason: text.optional().describe('What the caller was told'),
  observed: z
    .array(
      z
        .object({ decision: text, code: text, rule: text, rate: text, reason: text })
        .partial({ rule: true, rate: true }),
    )
    .optional()
    .describe('The objections that were not enforced'),
  threatScore: number.nullable(),
  threatParts: z.array(z.object({ name: text, score: number })).optional(),
  findings: findings.optional(),
  alert: flag.optional().describe('The score reached `inspect.alertAt`'),
  policyVersion: number,
  caller,
  address: text,
  client: z.object({ name: text, version: text }).nullable(),
  model: text.nullable().describe('As the client declared it'),
  server: text.nullable().describe('Null if no enabled server would have got the call'),
  toolset: z.object({ name: text }).optional().describe('The toolset at whose URL it came'),
  continues: text.optional().describe('The call that this one continues'),
  approval: z.object({ id: text, callId: text }).optional(),
  voidedApproval: text.optional().describe('An approval that it asked for, and then ran without'),
  heldMs: number.optional().describe('Set when a held call is decided again'),
  inputResponses: z.unknown().optional(),
  toolDigest: text.optional().describe('Of the pinned definition'),
  annotations: annotations.optional(),
  arguments: z.unknown().describe('Without secrets, and cut to size'),
  argumentsExact: flag.describe('Nothing in `arguments` was redacted or cut'),
});

const stateLoss = z.enum([
  'evicted',
  'idle',
  'exited',
  'restart',
  'settings_changed',
  'home_full',
  'home_reopened',
  'home_reset',
]);
export type StateLoss = z.infer<typeof stateLoss>;

export const result = z.object({
  ...callKeys,
  durationMs: number,
  task: z
    .enum(['relayed', 'polled'])
    .optional()
    .describe('It ran as a task, which the client got or which Gatehouse polled for it'),
  responseSha256: text.nullable().describe('Of the message that the client got'),
  code: text.optional(),
  cause: text.optional(),
  errorCode: number
    .nullish()
    .describe("The server's JSON-RPC error; null if it is too large a number"),
  secrets: texts.optional().describe('The kinds of secret that the answer held'),
  stateLost: stateLoss
    .optional()
    .describe(
      "Why the server's earlier process or session had ended, which this answer told the caller",
    ),
  unmasked: texts.optional().describe('The kinds that the policy left in it'),
  findings: findings.optional(),
});

/** A run of like requests that were turned away. The fields that vary are those of its first. */
export const rejection = z
  .object({
    status: number,
    reason: text,
    cause: text,
    route: text,
    method: text.describe('Of an MCP request'),
    rule: text,
    rate: text,
    clientId: text,
    revokedKeyId: text,
    by,
    claim: text.describe('The claim of a token that did not fit'),
    expected: texts,
    received: text,
    firstAt: text,
    lastAt: text,
    addresses: texts,
    app: text.describe('proxy or api'),
  })
  .partial()
  .extend({ code: text, count: z.int().describe('How many requests this event stands for') });

/** What many types have, under the names that the OpenAPI document gives them. */
export const SHARED_PARTS = { EventActor: by, EventCaller: caller, EventFindings: findings };
