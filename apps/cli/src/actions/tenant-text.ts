import type { Answer } from '#libs/api-client';
import { time, type Cell } from '../terminal/table.js';

type Tenant = Answer<'GET /'>;

export const tenantFacts = (tenant: Tenant): Record<string, Cell> => ({
  Slug: tenant.slug,
  Name: tenant.name,
  ID: tenant.id,
  'Proxy URL': tenant.proxyUrl,
  Created: time(tenant.createdAt),
  Suspended: time(tenant.suspension?.since),
  Reason: tenant.suspension?.reason,
});

/** Those that the operator has set, if any. */
export const quotaLine = ({ quotas }: Tenant): string | undefined =>
  Object.entries(quotas)
    .flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`))
    .join(',') || undefined;
