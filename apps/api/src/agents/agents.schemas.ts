import { z } from 'zod';
import type { Agent } from '#libs/database';
import { issuedKeySchema } from '../api-keys/api-keys.schemas.js';
import { label, labels, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

export const addAgentSchema = z.strictObject({
  name: label,
  roles: labels.describe('Any names that the policy uses'),
  owner: label.nullable().optional().describe("A member's id or email address"),
});
export const editAgentSchema = addAgentSchema.partial();
export const reasonSchema = z.strictObject({ reason: z.string().max(2000).optional() });

export const agentSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  roles: z.array(z.string()),
  owner: z.uuid().nullable(),
  suspended: z.boolean(),
  createdAt: timestamp,
});
export const newAgentSchema = agentSchema.extend(issuedKeySchema.shape);
const tokenCallerSchema = z
  .object({ id: z.uuid(), suspended: z.boolean() })
  .describe('A person who came with a token');
export const callerSchema = z.union([agentSchema, tokenCallerSchema]);

export type TokenCallerView = z.infer<typeof tokenCallerSchema>;
export type CallerView = z.infer<typeof callerSchema>;
export type AddAgent = z.output<typeof addAgentSchema>;
export type EditAgent = z.output<typeof editAgentSchema>;
export type Reason = z.output<typeof reasonSchema>;
export type AgentView = z.infer<typeof agentSchema>;
export type NewAgent = z.infer<typeof newAgentSchema>;

export const agentView = (row: Agent): AgentView =>
  pick(agentSchema, { ...row, owner: row.ownerId, suspended: row.suspendedAt !== null });
