import { z } from 'zod';
import { label, timestamp } from '../http/fields.js';
import { ById } from '../http/paging.js';

export const AddScimToken = z.strictObject({ name: label.optional() });
export type AddScimToken = z.infer<typeof AddScimToken>;

const lastUse = timestamp.nullable().describe('It may be up to a minute behind.');
const url = z.string().describe('The base URL to give the identity provider');

export const ScimTokenView = z.object({
  id: z.uuid(),
  name: z.string().nullable(),
  createdAt: timestamp,
  lastUsedAt: lastUse,
});
export type ScimTokenView = z.infer<typeof ScimTokenView>;

export const NewScimToken = ScimTokenView.extend({
  token: z.string().describe('It is shown only this once.'),
  url,
});
export type NewScimToken = z.infer<typeof NewScimToken>;

export const ProvisioningView = z.object({
  url,
  lastCalledAt: lastUse,
  users: z.int(),
  activeUsers: z.int().describe('At the provider'),
  unmatchedUsers: z.int().describe('Users who match nobody who has signed in'),
  unmatchedPeople: z.int().describe('People who can sign in, and whom no user matches'),
  groups: z.int(),
});
export type ProvisioningView = z.infer<typeof ProvisioningView>;

export const UserQuery = ById.extend({
  unmatched: z
    .stringbool()
    .default(false)
    .describe('Only those who match nobody who has signed in'),
});
export type UserQuery = z.infer<typeof UserQuery>;

export const ProvisionedUser = z.object({
  id: z.uuid(),
  userName: z.string(),
  displayName: z.string().nullable(),
  email: z.string().nullable(),
  externalId: z.string().nullable(),
  active: z.boolean().describe('At the provider'),
  offboardedByAdmin: z.boolean().describe('Then they are refused, even if they are active'),
  groups: z.array(z.string()),
  signedIn: z.boolean().describe('A person who has signed in was matched to this user'),
  updatedAt: timestamp,
});
export type ProvisionedUser = z.infer<typeof ProvisionedUser>;

export const UnmatchedPerson = z.object({
  id: z.uuid(),
  name: z.string(),
  email: z.string().nullable(),
  emailVerified: z.boolean(),
  subject: z.string(),
  objectId: z.string().nullable().describe("Entra ID's oid"),
  seenAt: timestamp,
});
export type UnmatchedPerson = z.infer<typeof UnmatchedPerson>;

export const ProvisionedGroup = z.object({
  id: z.uuid(),
  displayName: z.string(),
  externalId: z.string().nullable(),
  members: z.int(),
  roles: z.array(z.string()).describe("What company login's settings give its members as callers"),
  memberRole: z.string().nullable(),
  approverGroups: z.array(z.string()),
  updatedAt: timestamp,
});
export type ProvisionedGroup = z.infer<typeof ProvisionedGroup>;
