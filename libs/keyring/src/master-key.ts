import { createHmac } from 'node:crypto';
import { StartupError, type MasterKey } from '#libs/platform/config';
import { Installation, type Database, type TenantTransaction } from '#libs/database';

/** Shared by whoever wraps a key, and exclusive while the database changes its master key. */
const WRAPPING_LOCK = 0x4b657973;

/** It tells whether a key is the right one, and nothing else about it. */
export const checkOf = (key: Buffer): Buffer =>
  createHmac('sha256', key).update('gatehouse master key check').digest();

export const keysIn = ({ current, previous }: MasterKey): Buffer[] =>
  previous ? [current, previous] : [current];

const keyFor = (masterKey: MasterKey | undefined, check: Buffer): Buffer | undefined =>
  masterKey && keysIn(masterKey).find((key) => checkOf(key).equals(check));

/** Throws unless `masterKey` can unwrap every key of this installation. A new one takes any. */
export function requireMasterKey(
  installation: Installation | undefined,
  masterKey: MasterKey | undefined,
): void {
  if (!installation) return;
  const { masterKeyCheck, previousKeyCheck } = installation;
  if (previousKeyCheck) {
    if (keyFor(masterKey, masterKeyCheck) && keyFor(masterKey, previousKeyCheck)) return;
    throw new StartupError(
      'A rotation of the master key is unfinished, so both keys are needed: the new one in GATEHOUSE_MASTER_KEY and the old one in GATEHOUSE_PREVIOUS_MASTER_KEY, or in master.key and master.key.previous in the data directory.',
    );
  }
  if (!keyFor(masterKey, masterKeyCheck)) {
    throw new StartupError(
      "The master key is not the one that wraps this database's keys. Check GATEHOUSE_MASTER_KEY, or master.key in the data directory.",
    );
  }
}

/** The first key used with a database is its key. Any other stops start-up before it does harm. */
export async function checkMasterKey(database: Database, masterKey: MasterKey): Promise<void> {
  const read = (): Promise<Installation[]> =>
    database.acrossTenants<Installation>(
      'SELECT id, master_key_check AS "masterKeyCheck", previous_key_check AS "previousKeyCheck" FROM installation',
    );
  // Only the first start writes, so that an app can start while its database is read-only.
  if ((await read()).length === 0)
    await database.acrossTenants('INSERT INTO installation VALUES (1, $1) ON CONFLICT DO NOTHING', [
      checkOf(masterKey.current),
    ]);
  const [installation] = await read();
  requireMasterKey(installation, masterKey);
}

/** Waits for the keys that are being made. All later ones are wrapped with `current`. */
export async function beginMasterKeyChange(
  database: Database,
  { current }: MasterKey,
): Promise<void> {
  await database.acrossTenants(
    `UPDATE installation SET master_key_check = $1, previous_key_check = master_key_check
     FROM (SELECT pg_advisory_xact_lock($2)) locked WHERE master_key_check <> $1`,
    [checkOf(current), WRAPPING_LOCK],
  );
}

/** False if another change has begun meanwhile. */
export async function finishMasterKeyChange(
  database: Database,
  { current }: MasterKey,
): Promise<boolean> {
  const finished = await database.acrossTenants(
    'UPDATE installation SET previous_key_check = NULL WHERE master_key_check = $1 RETURNING id',
    [checkOf(current)],
  );
  return finished.length > 0;
}

/**
 * The database says which master key wraps, and cannot change its mind until this transaction ends.
 * So a process that has the new key early makes nothing that the others cannot read, and a rotation
 * misses no key that is made while it runs.
 */
export async function wrappingKey(
  { manager }: TenantTransaction,
  masterKey: MasterKey,
): Promise<Buffer> {
  await manager.query('SELECT pg_advisory_xact_lock_shared($1)', [WRAPPING_LOCK]);
  const { masterKeyCheck } = await manager.findOneByOrFail(Installation, { id: 1 });
  const key = keyFor(masterKey, masterKeyCheck);
  if (key) return key;
  throw new Error('the master key was rotated, and this process was not given the new one');
}
