import type { EntityTarget } from 'typeorm';
import { LIMITS } from '#libs/platform/config';
import type {
  ErasureRequest,
  Report,
  TenantRow,
  TenantTransaction,
  Verification,
} from '#libs/database';
import { limitPassedBy, type Counted } from '#libs/database/quotas';
import { Problem } from '../http/problem.js';

export async function requireRoom(tx: TenantTransaction, what: Counted, more = 1): Promise<void> {
  const limit = await limitPassedBy(tx, what, more);
  if (limit !== undefined)
    throw new Problem('limit_reached', `This tenant's quota of ${what} is ${limit}.`);
}

/** For what has the same ceiling in every tenant. */
export async function requireFewerThan(
  { manager, tenantId }: TenantTransaction,
  limit: number,
  entity: EntityTarget<TenantRow>,
  what: string,
): Promise<void> {
  if ((await manager.countBy(entity, { tenantId })) >= limit)
    throw new Problem('limit_reached', `A tenant can have at most ${limit} ${what}.`);
}

/** The workers are shared, so one tenant may not fill their queues. */
export async function requireRoomForJob(
  { manager, tenantId }: TenantTransaction,
  entity: typeof Report | typeof Verification | typeof ErasureRequest,
  what: string,
): Promise<void> {
  const running = await manager.countBy<Report | Verification | ErasureRequest>(entity, {
    tenantId,
    status: 'running',
  });
  if (running >= LIMITS.runningJobsPerTenant) {
    throw new Problem(
      'limit_reached',
      `At most ${LIMITS.runningJobsPerTenant} ${what} can be running. Wait for one to end.`,
    );
  }
}
