import { z } from 'zod';
import { email, timestamp } from '../http/fields.js';
import { ById } from '../http/paging.js';

export const Who = z.strictObject({ email, reason: z.string().max(2000).optional() });
export type Who = z.infer<typeof Who>;

export const PersonView = z.object({
  id: z.uuid().describe('Their id as a caller'),
  issuer: z.string(),
  subject: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  emailVerified: z.boolean(),
  groups: z.array(z.string()),
  roles: z.array(z.string()).describe('What their groups give them as a caller'),
  suspended: z.boolean().describe('As a caller'),
  offboarded: z.boolean(),
  createdAt: timestamp,
  seenAt: timestamp.describe('When the provider last vouched for them'),
});
export type PersonView = z.infer<typeof PersonView>;

const ids = z.array(z.uuid());

export const OffboardedView = z.object({
  email: z.string(),
  people: ids.describe('Their identities, which are refused from now on'),
  member: z.uuid().nullable().describe('The member that was removed'),
  logins: ids,
  grants: z.int().describe('The MCP clients whose tokens were revoked'),
  apiKeys: ids,
  linkedAccounts: z.array(z.string()).describe('The servers at which their account was unlinked'),
  approvals: ids.describe("Their own and their agents' open approvals, which are void"),
  agents: ids.describe('The agents that they owned, which are suspended'),
});
export type OffboardedView = z.infer<typeof OffboardedView>;

export const Barred = z.object({ email: z.string(), createdAt: timestamp });
export type Barred = z.infer<typeof Barred>;

export const barredQuerySchema = ById.extend({ cursor: email.optional() });
