import type { MasterKey, Settings } from '#libs/platform/config';
import { installationAt } from '#libs/database';
import { generateMasterKey, masterKeyIn, requireMasterKey } from '#libs/keyring';

/** The key from the environment or the data directory, unless the database has another. It only reads. */
export async function vetMasterKey(
  settings: Settings,
  databaseUrl: string,
): Promise<MasterKey | undefined> {
  const masterKey = settings.masterKey ?? (await masterKeyIn(settings.dataDir));
  requireMasterKey(await installationAt(databaseUrl), masterKey);
  return masterKey;
}

/** The variables for the apps. A key is generated only for a database that has none. */
export async function masterKeyVariables(
  settings: Settings,
  databaseUrl: string,
): Promise<Record<string, string | undefined>> {
  const { current, previous } =
    (await vetMasterKey(settings, databaseUrl)) ?? (await generateMasterKey(settings.dataDir));
  return {
    GATEHOUSE_MASTER_KEY: current.toString('base64'),
    GATEHOUSE_PREVIOUS_MASTER_KEY: previous?.toString('base64'),
  };
}
