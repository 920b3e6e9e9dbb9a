import { z } from 'zod';
import { email, timestamp, withoutControls } from '../http/fields.js';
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
  matched: z.boolean().describe('False if no known person, member or agent had this address'),
  people: ids.describe('Their known identities, which are refused from now on'),
  member: z.uuid().nullable().describe('The member that was removed'),
  logins: ids,
  grants: z.int().describe('The MCP clients whose tokens were revoked'),
  apiKeys: ids,
  linkedAccounts: z.array(z.string()).describe('The servers at which their account was unlinked'),
  approvals: ids.describe("Their own and their agents' open approvals, which are void"),
  agents: ids.describe('The agents that they owned, which are suspended'),
});
export type OffboardedView = z.infer<typeof OffboardedView>;

export const Barred = z.object({
  email: z.string().describe("An address, or a provisioned user's userName"),
  byAdmin: z.boolean().describe('False if only the identity provider has offboarded them'),
  createdAt: timestamp,
});
export type Barred = z.infer<typeof Barred>;

const barredName = z.union([email, withoutControls(z.string().min(1).max(256))]);

export const Reinstate = Who.extend({ email: barredName });

export const barredQuerySchema = ById.extend({ cursor: barredName.optional() });
