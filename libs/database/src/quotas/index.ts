import { LIMITS } from '#libs/platform/config';
import {
  Agent,
  lockName,
  Member,
  Server,
  Tenant,
  Tool,
  type TenantTransaction,
} from '#libs/database';

const COUNTED = { servers: Server, tools: Tool, agents: Agent, members: Member } as const;

export type Counted = keyof typeof COUNTED;

/** Null is no limit. The two numbers protect the proxies, so a quota can only lower them. */
export const DEFAULT_COUNTS = {
  servers: LIMITS.serversPerTenant,
  tools: LIMITS.toolsPerTenant,
  agents: null,
  members: null,
} as const satisfies Record<Counted, number | null>;

export function countOf({ manager, tenantId }: TenantTransaction, what: Counted): Promise<number> {
  return manager.countBy<{ tenantId: string }>(COUNTED[what], { tenantId });
}

/** The limit that so many more would pass, if there is one. The answer holds until the commit. */
export async function limitPassedBy(
  tx: TenantTransaction,
  what: Counted,
  more: number,
): Promise<number | undefined> {
  const { manager, tenantId } = tx;
  const { quotas } = await manager.findOneByOrFail(Tenant, { id: tenantId });
  const limit = quotas[what] ?? DEFAULT_COUNTS[what];
  if (limit === null) return undefined;
  // Company logins add members too, and do not take turns as the API's changes do.
  await lockName(manager, `quota/${tenantId}/${what}`);
  return (await countOf(tx, what)) + more > limit ? limit : undefined;
}
