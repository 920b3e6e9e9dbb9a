import { existsSync } from 'node:fs';
import path from 'node:path';
import { StartupError, type MasterKey, type Settings } from '#libs/platform/config';
import { Database } from '#libs/database';
import { startEmbeddedDatabase } from '#libs/database/embedded';
import { claimDataDir } from './data-dir.js';
import { vetMasterKey } from './master-key.js';

/** For an operator's command: the URL of the database, which is started for it if it is the embedded one. */
export async function withDatabaseUrl<T>(
  { dataDir, databaseUrl, masterKey }: Settings,
  work: (url: string) => Promise<T>,
): Promise<T> {
  if (databaseUrl && masterKey) return work(databaseUrl);
  if (!existsSync(path.join(dataDir, databaseUrl ? 'master.key' : 'database')))
    throw new StartupError(
      `There is no installation in ${dataDir}. Set GATEHOUSE_DATA_DIR, or DATABASE_URL and GATEHOUSE_MASTER_KEY.`,
    );
  // A running Gatehouse has the embedded database to itself, and would not see a new key file.
  await claimDataDir(dataDir);
  if (databaseUrl) return work(databaseUrl);
  const embedded = await startEmbeddedDatabase(dataDir);
  return work(embedded.url).finally(() => embedded.stop());
}

export function withInstallation<T>(
  settings: Settings,
  work: (database: Database, masterKey: MasterKey) => Promise<T>,
): Promise<T> {
  return withDatabaseUrl(settings, async (url) => {
    const masterKey = await vetMasterKey(settings, url);
    if (!masterKey) throw new StartupError('GATEHOUSE_MASTER_KEY must be set.');
    const database = await Database.connect(url);
    return work(database, masterKey).finally(() => database.close());
  });
}
