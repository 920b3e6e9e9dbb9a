import { z } from 'zod';
import { VOTE_REFUSALS } from '#libs/approvals';
import { APPROVAL_STATUSES } from '#libs/database';
import { timestamp } from '../http/fields.js';
import { ById } from '../http/paging.js';

export const ApprovalQuery = ById.extend({
  status: z.enum(APPROVAL_STATUSES).optional(),
  caller: z.uuid().optional().describe("The caller's id"),
});
export type ApprovalQuery = z.infer<typeof ApprovalQuery>;

export const Ballot = z.strictObject({
  reason: z
    .string()
    .max(2000)
    .regex(/^[^\0\p{Cs}]*$/u, 'must have no NUL and no broken character')
    .optional()
    .describe('It goes in the audit log. The caller is told the reason for a denial.'),
});
export type Ballot = z.infer<typeof Ballot>;

export const voteSchema = z.object({
  memberId: z.uuid(),
  email: z.string(),
  vote: z.enum(['approved', 'denied']),
  byLogin: z.boolean(),
  reason: z.string().nullable(),
  createdAt: timestamp,
});

const objection = z.enum(VOTE_REFUSALS).nullable();

export const ApprovalView = z.object({
  id: z.uuid(),
  status: z.enum(APPROVAL_STATUSES),
  voidCause: z.string().nullable().describe('Why it is void'),
  callId: z.uuid().describe('The call that asked first'),
  method: z.string(),
  tool: z.string(),
  toolDigest: z.string().optional(),
  arguments: z
    .unknown()
    .describe('In full, with secrets masked and invisible characters as <U+200B>'),
  inputResponses: z.unknown().optional(),
  masked: z.boolean().describe('Whether a part of the arguments is masked or respelt'),
  caller: z.object({
    id: z.uuid(),
    name: z.string(),
    roles: z.array(z.string()).readonly(),
    email: z.string().optional(),
  }),
  rule: z.string().describe('The first of the rules'),
  rules: z.array(
    z.object({
      rule: z.string(),
      quorum: z.int(),
      groups: z.array(z.string()).readonly().optional(),
      login: z.literal('oidc').optional(),
      approvals: z.int(),
      because: z.string().optional(),
    }),
  ),
  threatScore: z.int().nullable(),
  findings: z
    .array(
      z.object({
        detector: z.string(),
        score: z.number(),
        where: z.string().describe('The path of the value'),
        through: z.array(z.string()).readonly().describe('The decodings that revealed it'),
        inDocument: z
          .boolean()
          .optional()
          .describe('In the body of a file or document, where it does not block'),
      }),
    )
    .readonly(),
  votes: z.array(voteSchema),
  cannotApprove: z.string().nullable().describe("Why the reader's approval would be refused"),
  objections: z
    .object({ approve: objection, deny: objection })
    .describe("The code with which each of the reader's votes would be refused"),
  recentCalls: z
    .array(
      z.object({
        callId: z.string(),
        time: timestamp,
        tool: z.string(),
        decision: z.string(),
        code: z.string().nullable(),
      }),
    )
    .describe("The caller's latest calls, newest first, as long as the approval is pending"),
  createdAt: timestamp,
  expiresAt: timestamp,
});
export type ApprovalView = z.infer<typeof ApprovalView>;
