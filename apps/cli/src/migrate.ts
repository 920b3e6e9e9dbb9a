import type { MasterKey } from '#libs/platform/config';
import { installationAt, migrate } from '#libs/database';
import { requireMasterKey } from '#libs/keyring';
import { migrateQueues } from '#libs/platform/queue';

/** It needs no master key, but a wrong one is a sign of the wrong database. */
export async function migrateAll(databaseUrl: string, masterKey?: MasterKey): Promise<number> {
  if (masterKey) requireMasterKey(await installationAt(databaseUrl), masterKey);
  const applied = await migrate(databaseUrl);
  await migrateQueues(databaseUrl);
  return applied;
}
