import { recordEvent } from '#libs/audit';
import { StartupError, type MasterKey } from '#libs/platform/config';
import {
  allTenantIds,
  DatabaseUnavailable,
  lockTenant,
  TenantKey,
  type Database,
  type TenantTransaction,
} from '#libs/database';
import {
  beginMasterKeyChange,
  checkMasterKey,
  checkOf,
  finishMasterKeyChange,
  Keyring,
  keysIn,
  unwrap,
  wrap,
  wrappingKey,
} from '#libs/keyring';
import { describeError } from '#libs/platform/log';
import { updateKey } from './tenant-keys.js';

const fingerprintOf = (key: Buffer): string => checkOf(key).toString('hex', 0, 8);

/**
 * Wraps every tenant's keys with `masterKey.current`, and returns how many tenants needed it. Each
 * tenant is one transaction and the keys themselves show what is done, so a second run resumes.
 */
export async function rotateMasterKey(database: Database, masterKey: MasterKey): Promise<number> {
  await checkMasterKey(database, masterKey);
  await beginMasterKeyChange(database, masterKey);

  let rewrapped = 0;
  const faults: string[] = [];
  for await (const tenantId of allTenantIds(database)) {
    try {
      if (await database.forTenant(tenantId, (tx) => rewrap(tx, masterKey))) rewrapped++;
    } catch (error) {
      if (error instanceof DatabaseUnavailable) throw error;
      faults.push(`Tenant ${tenantId}: ${describeError(error)}.`);
    }
  }
  if (faults.length > 0)
    throw new StartupError(
      [
        `The rotation is unfinished. Mend these tenants (${faults.length} in all), and run it again.`,
        ...faults.slice(0, 20),
      ].join('\n'),
    );

  if (await finishMasterKeyChange(database, masterKey)) return rewrapped;
  throw new StartupError('Another rotation of the master key began while this one ran.');
}

async function rewrap(tx: TenantTransaction, masterKey: MasterKey): Promise<boolean> {
  const { manager, tenantId } = tx;
  // As for any change to its keys, or one that is being erased could be written back.
  await lockTenant(tx);
  const target = await wrappingKey(tx, masterKey);
  let replaced: Buffer | undefined;
  for (const key of await manager.findBy(TenantKey, { tenantId })) {
    if (!key.wrapped) continue;
    const { secret, master } = unwrap(keysIn(masterKey), key, key.wrapped);
    if (master.equals(target)) continue;
    await updateKey(tx, key, { wrapped: wrap(target, key, secret) });
    replaced = master;
  }
  if (!replaced) return false;
  // Loading them with the new master key alone proves that the old one is no longer needed.
  await recordEvent(tx, await Keyring.load(tx, { current: target }), {
    type: 'master_key.rotated',
    actor: null,
    outcome: 'success',
    detail: { fingerprint: fingerprintOf(target), replaces: fingerprintOf(replaced) },
  });
  return true;
}
