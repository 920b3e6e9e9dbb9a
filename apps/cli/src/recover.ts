import { validate as isUuid } from 'uuid';
import { voidApprovalsOf } from '#libs/approvals';
import { findLoss, recordLoss, tenantsInStorage, type ChainContext } from '#libs/audit';
import { StartupError, type Settings } from '#libs/platform/config';
import { Tenant } from '#libs/database';
import { openStorage, StorageUnavailable } from '#libs/platform/storage';
import { withInstallation } from './installation.js';

interface Options {
  readonly reason: string;
  readonly dryRun?: boolean;
}

/** Tells the operator of each tenant that a restore has set back. */
export function recover(settings: Settings, options: Options): Promise<void> {
  return withInstallation(settings, async (database, masterKey) => {
    const context = {
      database,
      masterKey,
      storage: openStorage(settings),
      stopping: new AbortController().signal,
    };
    let [tenants, behind] = [0, 0];
    for await (const tenantId of tenantsInStorage(context.storage)) {
      if (!isUuid(tenantId)) continue;
      const news = await recoverTenant(context, tenantId, options);
      tenants++;
      if (!news) continue;
      console.log(news);
      behind++;
    }
    if (tenants === 0)
      throw new StartupError(
        'The storage has no checkpoints. GATEHOUSE_STORAGE_URL must name the place that was in use before the restore.',
      );
    console.log(
      `Tenants with checkpoints: ${tenants}. Behind them: ${behind}.${options.dryRun ? ' Nothing was changed.' : ''}`,
    );
  }).catch((error: unknown) => {
    throw error instanceof StorageUnavailable
      ? new StartupError(`The recovery is unfinished, as ${error.message}. Run it again.`)
      : error;
  });
}

async function recoverTenant(
  context: ChainContext,
  tenantId: string,
  { reason, dryRun }: Options,
): Promise<string | undefined> {
  const tenant = await context.database.forTenant(tenantId, ({ manager }) =>
    manager.findOneBy(Tenant, { id: tenantId }),
  );
  if (!tenant)
    return `${tenantId}: this tenant is not in the database. Its checkpoints are all that is left of it.`;
  const loss = await findLoss(context, tenantId);
  if (!dryRun)
    await recordLoss(context, tenantId, loss, reason, async (tx) => {
      // One that looks unused may have been used in the lost time.
      await voidApprovalsOf(tx, {}, 'the database was restored');
    });
  if (loss.gap)
    return `${tenant.slug}: records ${loss.gap.from} to ${loss.gap.to} are lost, up to ${loss.gap.last.time}.`;
  return loss.unlisted.length > 0
    ? `${tenant.slug}: no record is lost, only the database's copy of some checkpoints.`
    : undefined;
}
