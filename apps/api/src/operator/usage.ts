import { periodUpTo, readSeries } from '#libs/audit';
import { AuditHead, type TenantTransaction } from '#libs/database';
import { countOf } from '#libs/database/quotas';
import type { TenantUsage } from './operator.schemas.js';

/** Only numbers: no name of a tool, server or person leaves the tenant. */
export async function usageOf(tx: TenantTransaction): Promise<TenantUsage['usage']> {
  const hours = await readSeries(tx, periodUpTo('24h', new Date()));
  const sum = (decision: 'allowed' | 'refused' | 'held'): number =>
    hours.reduce((total, hour) => total + hour[decision], 0);
  return {
    servers: await countOf(tx, 'servers'),
    tools: await countOf(tx, 'tools'),
    agents: await countOf(tx, 'agents'),
    members: await countOf(tx, 'members'),
    events: (await tx.manager.findOneBy(AuditHead, { tenantId: tx.tenantId }))?.seq ?? 0,
    last24h: { allowed: sum('allowed'), refused: sum('refused'), held: sum('held') },
  };
}
