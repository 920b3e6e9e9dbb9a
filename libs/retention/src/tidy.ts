import { drainIntake, Notices, pruneCounts, type ChainContext } from '#libs/audit';
import { confirmedTime, DatabaseUnavailable, ErasureRequest, Tenant } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { StorageUnavailable } from '#libs/platform/storage';
import { lastRecordOlderThan, markChain } from './clock/ages.js';
import { OnHold, unlessOnHold } from './erase.js';
import { erasePerson } from './erase-person.js';
import { expireApprovals, expireDetails, expireReports } from './expire.js';
import { RETENTION } from './limits.js';

/** Runs a tenant's waiting erasures, and once a day removes what it keeps no longer. */
export async function tidy(context: ChainContext, tenantId: string): Promise<void> {
  const { database } = context;
  for (const request of await database.forTenant(tenantId, ({ manager }) =>
    manager.findBy(ErasureRequest, { tenantId, status: 'running' }),
  ))
    await runErasure(context, request);

  const tenant = await database.forTenant(tenantId, ({ manager }) =>
    manager.findOneByOrFail(Tenant, { id: tenantId }),
  );
  if (Date.now() - tenant.tidiedAt.getTime() < RETENTION.tidyEveryMs) return;
  // First, so that a tenant whose tidying fails does not keep the others waiting.
  await database.forTenant(tenantId, ({ manager }) =>
    manager.update(Tenant, { id: tenantId }, { tidiedAt: new Date() }),
  );
  await applyRetention(context, tenantId, new Date());
}

/** Something goes once it is old enough by its own time, and by the time that has surely passed. */
export async function applyRetention(
  context: ChainContext,
  tenantId: string,
  now: Date,
): Promise<void> {
  const { database, masterKey, stopping } = context;
  const confirmed = new Date(Math.min(Number(now), Number(await confirmedTime(database))));
  // They are no evidence, so a legal hold does not keep them.
  await database.forTenant(tenantId, (tx) => pruneCounts(tx, confirmed));
  await drainIntake(database, masterKey, tenantId, stopping);
  await database.forTenant(tenantId, markChain);
  try {
    if (await unlessOnHold(context, tenantId, isPausedByRecovery)) return;
    await expireApprovals(context, tenantId, confirmed);
    await expireDetails(context, tenantId, now);
    await expireReports(context, tenantId, confirmed);
  } catch (error) {
    if (!(error instanceof OnHold)) throw error;
  }
}

async function isPausedByRecovery(tx: KeyedTransaction): Promise<boolean> {
  const gap = (await Notices.gaps(tx, tx.keyring)).at(-1);
  return gap !== undefined && gap.seq > (await lastRecordOlderThan(tx, RETENTION.pauseDays));
}

async function runErasure(context: ChainContext, request: ErasureRequest): Promise<void> {
  const { tenantId, id } = request;
  const end = (status: ErasureRequest['status']): Promise<unknown> =>
    context.database.forTenant(tenantId, ({ manager }) =>
      manager.update(
        ErasureRequest,
        { tenantId, id },
        { status, sealedRequest: null, finishedAt: new Date() },
      ),
    );
  try {
    await end((await erasePerson(context, request)) ? 'done' : 'chain_broken');
  } catch (error) {
    if (
      context.stopping.aborted ||
      error instanceof DatabaseUnavailable ||
      error instanceof StorageUnavailable
    )
      throw error;
    await end(error instanceof OnHold ? 'on_hold' : 'failed');
    if (!(error instanceof OnHold)) throw error;
  }
}
