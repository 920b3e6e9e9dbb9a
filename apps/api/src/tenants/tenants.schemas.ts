import { z } from 'zod';
import type { Config } from '#libs/platform/config';
import type { Quotas, Tenant } from '#libs/database';
import { addressesOf } from '#libs/auth/logins';
import { email, label, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';
import { MemberView } from '../members/members.schemas.js';

export const SLUG = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;

export const SignUp = z.strictObject({
  name: label,
  slug: z.string().regex(SLUG, 'must be up to 63 lower-case letters, digits and inner hyphens'),
  ownerEmail: email,
});
export type SignUp = z.infer<typeof SignUp>;

export const quotasSchema = z.object({
  rate: z.string().nullable().describe('Requests to the proxy, such as 100/s'),
  servers: z.int().nullable(),
  tools: z.int().nullable(),
  agents: z.int().nullable(),
  members: z.int().nullable(),
});

export const TenantView = z.object({
  id: z.uuid(),
  slug: z.string(),
  name: z.string(),
  proxyUrl: z.url(),
  createdAt: timestamp,
  suspension: z
    .object({ since: timestamp, reason: z.string() })
    .nullable()
    .describe('While the operator has suspended it, no call runs and nothing can be changed'),
  quotas: quotasSchema.describe('What the operator has set. Null means the default.'),
});
export type TenantView = z.infer<typeof TenantView>;

export const NewTenant = TenantView.extend({
  owner: MemberView,
  keyId: z.uuid(),
  apiKey: z.string().describe("The owner's key. It is shown only this once."),
});
export type NewTenant = z.infer<typeof NewTenant>;

export type ShownTenant = Pick<
  Tenant,
  'id' | 'slug' | 'name' | 'createdAt' | 'suspendedAt' | 'suspensionReason' | 'quotas'
>;

export function quotasView(quotas: Quotas): z.infer<typeof quotasSchema> {
  const { rate = null, servers = null, tools = null, agents = null, members = null } = quotas;
  return { rate, servers, tools, agents, members };
}

export function tenantView(tenant: ShownTenant, config: Config): TenantView {
  const { slug, suspendedAt, suspensionReason, quotas } = tenant;
  return pick(TenantView, {
    ...tenant,
    proxyUrl: addressesOf(config, slug).proxy,
    suspension: suspendedAt && { since: suspendedAt.toISOString(), reason: suspensionReason ?? '' },
    quotas: quotasView(quotas),
  });
}
