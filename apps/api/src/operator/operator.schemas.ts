import { z } from 'zod';
import { DEFAULT_COUNTS } from '#libs/database/quotas';
import { rateSchema } from '#libs/base/units';
import { withoutControls } from '../http/fields.js';
import { ById, NOT_A_CURSOR } from '../http/paging.js';
import { quotasSchema, SLUG, TenantView } from '../tenants/tenants.schemas.js';

export const TenantQuery = ById.extend({
  cursor: z.string().regex(SLUG, NOT_A_CURSOR).optional(),
  status: z.enum(['active', 'suspended']).optional(),
});
export type TenantQuery = z.infer<typeof TenantQuery>;

const reason = withoutControls(z.string().trim().min(1).max(2000)).describe(
  "The tenant's members see it",
);

export const Suspend = z.strictObject({ reason });
export type Suspend = z.infer<typeof Suspend>;

export const Resume = Suspend.partial();
export type Resume = z.infer<typeof Resume>;

const count = (most: number): z.ZodType<number | null | undefined> =>
  z.int().min(0).max(most).nullish();

export const SetQuotas = z
  .strictObject({
    rate: rateSchema.transform(({ text }) => text).nullish(),
    servers: count(DEFAULT_COUNTS.servers),
    tools: count(DEFAULT_COUNTS.tools),
    agents: count(1_000_000),
    members: count(1_000_000),
  })
  .refine((quotas) => Object.keys(quotas).length > 0, 'name at least one quota');
export type SetQuotas = z.infer<typeof SetQuotas>;

export const TenantUsage = TenantView.extend({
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
export type TenantUsage = z.infer<typeof TenantUsage>;
