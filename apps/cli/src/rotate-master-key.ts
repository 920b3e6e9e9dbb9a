import path from 'node:path';
import { StartupError, type MasterKey, type Settings } from '#libs/platform/config';
import { Database, DatabaseUnavailable, installationAt } from '#libs/database';
import { checkOf, generateMasterKey, masterKeyIn, requireMasterKey } from '#libs/keyring';
import { rotateMasterKey } from '#libs/key-rotation';
import { withDatabaseUrl } from './installation.js';

/** Returns what to tell the operator. */
export async function rotateMasterKeyOf(settings: Settings): Promise<string> {
  const { masterKey } = settings;
  if (masterKey && !masterKey.previous)
    throw new StartupError(
      'GATEHOUSE_PREVIOUS_MASTER_KEY must be set to the old key, and GATEHOUSE_MASTER_KEY to the new one.',
    );
  return withDatabaseUrl(settings, (url) => rotateAt(url, settings));
}

async function rotateAt(url: string, { dataDir, masterKey: given }: Settings): Promise<string> {
  const database = await Database.connect(url);
  try {
    const masterKey = given ?? (await nextKeyIn(dataDir, url));
    const tenants = await rotateMasterKey(database, masterKey);
    const advice = given
      ? 'GATEHOUSE_PREVIOUS_MASTER_KEY can now be removed.'
      : `Back up ${path.join(dataDir, 'master.key')}.`;
    return `The new master key wraps every key (tenants wrapped again in this run: ${tenants}).\n${advice} Earlier backups still need the old key.`;
  } catch (error) {
    if (!(error instanceof DatabaseUnavailable)) throw error;
    throw new StartupError(`The rotation is unfinished, as ${error.message}. Run it again.`);
  } finally {
    await database.close();
  }
}

/** A new generated key, unless an earlier run made one and did not finish. */
async function nextKeyIn(dataDir: string, url: string): Promise<MasterKey> {
  const [masterKey, installation] = await Promise.all([masterKeyIn(dataDir), installationAt(url)]);
  requireMasterKey(installation, masterKey);
  if (!masterKey || !installation)
    throw new StartupError('This database has no master key yet. Run "gatehouse start" first.');
  const isSettled =
    !installation.previousKeyCheck &&
    installation.masterKeyCheck.equals(checkOf(masterKey.current));
  return isSettled ? generateMasterKey(dataDir, masterKey.current) : masterKey;
}
