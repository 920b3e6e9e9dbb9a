import { z } from 'zod';
import { NOT_A_CURSOR } from '../http/paging.js';
import { draft } from './trials.schemas.js';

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
