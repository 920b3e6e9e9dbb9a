import { z } from 'zod';
import { DEFAULT_COUNTS } from '#libs/database/quotas';
import { rateSchema } from '#libs/base/units';
import { withoutControls } from '../http/fields.js';
import { byId, NOT_A_CURSOR } from '../http/paging.js';
import { quotasSchema, SLUG, tenantSchema } from '../tenants/tenants.schemas.js';

export const tenantQuerySchema = byId.extend({
  cursor: z.string().regex(SLUG, NOT_A_CURSOR).optional(),
  status: z.enum(['active', 'suspended']).optional(),
});

const reason = withoutControls(z.string().trim().min(1).max(2000)).describe(
  "The tenant's members see it",
);

export const suspendSchema = z.strictObject({ reason });
export const resumeSchema = suspendSchema.partial();

const count = (most: number): z.ZodType<number | null | undefined> =>
  z.int().min(0).max(most).nullish();

export const setQuotasSchema = z
  .strictObject({
    rate: rateSchema.transform(({ text }) => text).nullish(),
    servers: count(DEFAULT_COUNTS.servers),
    tools: count(DEFAULT_COUNTS.tools),
    agents: count(1_000_000),
    members: count(1_000_000),
  })
  .refine((quotas) => Object.keys(quotas).length > 0, 'name at least one quota');

export const tenantUsageSchema = tenantSchema.extend({
  defaults: quotasSchema.describe('What holds where a quota is null. Here null means no limit.'),
  usage: z.object({
    servers: z.int(),
    tools: z.int(),
    agents: z.int(),
    members: z.int(),
    events: z.int().describe('The length of its audit chain'),
    last24h: z
      .object({ allowed: z.int(), refused: z.int(), held: z.int() })
      .describe('Decisions, as its overview counts them'),
  }),
});

export type TenantQuery = z.output<typeof tenantQuerySchema>;
export type Suspend = z.output<typeof suspendSchema>;
export type Resume = z.output<typeof resumeSchema>;
export type SetQuotas = z.output<typeof setQuotasSchema>;
export type TenantUsage = z.infer<typeof tenantUsageSchema>;
