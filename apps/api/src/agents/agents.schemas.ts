import { z } from 'zod';
import type { Agent } from '#libs/database';
import { IssuedKey } from '../api-keys/api-keys.schemas.js';
import { label, labels, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

export const AddAgent = z.strictObject({
  name: label,
  roles: labels.describe('Any names that the policy uses'),
  owner: label.nullable().optional().describe("A member's id or email address"),
});
export type AddAgent = z.infer<typeof AddAgent>;

export const EditAgent = AddAgent.partial();
export type EditAgent = z.infer<typeof EditAgent>;

export const Reason = z.strictObject({ reason: z.string().max(2000).optional() });
export type Reason = z.infer<typeof Reason>;

export const AgentView = z.object({
  id: z.uuid(),
  name: z.string(),
  roles: z.array(z.string()),
  owner: z.uuid().nullable(),
  suspended: z.boolean(),
  createdAt: timestamp,
});
export type AgentView = z.infer<typeof AgentView>;

export const NewAgent = AgentView.extend(IssuedKey.shape);
export type NewAgent = z.infer<typeof NewAgent>;

export const TokenCallerView = z
  .object({ id: z.uuid(), suspended: z.boolean() })
  .describe('A person who came with a token');
export type TokenCallerView = z.infer<typeof TokenCallerView>;

export const CallerView = z.union([AgentView, TokenCallerView]);
export type CallerView = z.infer<typeof CallerView>;

export const agentView = (row: Agent): AgentView =>
  pick(AgentView, { ...row, owner: row.ownerId, suspended: row.suspendedAt !== null });
