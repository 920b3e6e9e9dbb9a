import { NIL } from 'uuid';
import { recordEvent } from '#libs/audit';
import { StartupError, type MasterKey } from '#libs/platform/config';
import {
  DatabaseUnavailable,
  lockTenant,
  TenantKey,
  type Database,
  type TenantTransaction,
} from '#libs/database';
import {
  checkMasterKey,
  checkOf,
  Keyring,
  keysIn,
  unwrap,
  wrap,
  WRAPPING_LOCK,
  wrappingKey,
} from '#libs/keyring';
import { describeError } from '#libs/platform/log';
import { updateKey } from './tenant-keys.js';

const PAGE = 500;

const fingerprintOf = (key: Buffer): string => checkOf(key).toString('hex', 0, 8);

/**
 * Wraps every tenant's keys with `masterKey.current`, and returns how many tenants needed it. Each
 * tenant is one transaction and the keys themselves show what is done, so a second run resumes.
 */
export async function rotateMasterKey(database: Database, masterKey: MasterKey): Promise<number> {
  await checkMasterKey(database, masterKey);
  const check = checkOf(masterKey.current);
  // The lock waits for the keys that are being made. All later ones get the new master key.
  await database.acrossTenants(
    `UPDATE installation SET master_key_check = $1, previous_key_check = master_key_check
     FROM (SELECT pg_advisory_xact_lock($2)) locked WHERE master_key_check <> $1`,
    [check, WRAPPING_LOCK],
  );

  let rewrapped = 0;
  const faults: string[] = [];
  for await (const tenantId of tenantsOf(database)) {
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

  const finished = await database.acrossTenants(
    'UPDATE installation SET previous_key_check = NULL WHERE master_key_check = $1 RETURNING id',
    [check],
  );
  if (finished.length > 0) return rewrapped;
  throw new StartupError('Another rotation of the master key began while this one ran.');
}

async function* tenantsOf(database: Database): AsyncGenerator<string> {
  for (let after: string | undefined = NIL; after !== undefined;) {
    const page: { id: string }[] = await database.acrossTenants(
      `SELECT id FROM tenants WHERE id > $1 ORDER BY id LIMIT ${PAGE}`,
      [after],
    );
    yield* page.map(({ id }) => id);
    after = page.at(-1)?.id;
  }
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
