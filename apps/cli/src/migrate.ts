import type { MasterKey } from '#libs/platform/config';
import { installationAt, migrate } from '#libs/database';
import { requireMasterKey } from '#libs/keyring';
import { migrateQueues } from '#libs/platform/queue';

/** It needs no master key, but a wrong one is a sign of the wrong database. */
export async function migrateAll(databaseUrl: string, masterKey?: MasterKey): Promise<number> {
  if (masterKey) requireMasterKey(await installationAt(databaseUrl), masterKey);
  const losers = new Set<string>();
  const note = (roles: string[]): void => roles.forEach((role) => losers.add(role));
  const applied = await migrate(databaseUrl, note);
  // The queues' new objects get their rights set as the others did.
  if (await migrateQueues(databaseUrl)) await migrate(databaseUrl, note);
  // PUBLIC may call any new function, so that is no news.
  losers.delete('PUBLIC');
  if (losers.size > 0)
    console.error(
      `Revoked the rights of ${[...losers].join(', ')} on Gatehouse's objects. See docs/reference/managed-services.md.`,
    );
  return applied;
}
