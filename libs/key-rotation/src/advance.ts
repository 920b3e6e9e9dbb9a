import { LessThanOrEqual } from 'typeorm';
import { recorderOf } from '#libs/audit';
import { raiseVersion, TenantKey, type TenantTransaction } from '#libs/database';
import { Keyring, PURPOSES } from '#libs/keyring';
import { columnsNeeding, reseal, type RotationContext } from './reseal.js';
import {
  overlapLeftMs,
  retireKey,
  rotateKey,
  SETTLE_MS,
  updateKey,
  type KeyChange,
} from './tenant-keys.js';

/** Does what is due for a key: its rotation if it is active, or else the next step to its retirement. */
export async function advanceKeyRotation(
  context: RotationContext,
  tenantId: string,
  id: string,
): Promise<void> {
  const findDue = ({ manager }: TenantTransaction): Promise<TenantKey | null> =>
    manager.findOneBy(TenantKey, { tenantId, id, dueAt: LessThanOrEqual(new Date()) });
  const seen = await context.database.forTenant(tenantId, findDue);
  if (!seen) return;
  if (seen.state === 'retiring' && PURPOSES[seen.purpose].sealsColumns) await reseal(context, seen);

  const needing = await context.database.forTenant(tenantId, async (plain) => {
    await raiseVersion(plain);
    const keyring = await Keyring.load(plain, context.masterKey);
    const tx: KeyChange = { ...plain, record: recorderOf(plain, keyring, null) };
    // Another worker, or an admin, may have been quicker.
    const key = await findDue(tx);
    if (key?.state === 'retiring') return retireIfUnneeded(tx, key);
    if (key) await rotateKey(tx, context.masterKey, key.purpose, 'schedule');
    return [];
  });
  if (needing.length > 0)
    throw new Error(
      `the data key ${id} of tenant ${tenantId} cannot retire yet: values in ${needing.join(', ')} are in use or damaged`,
    );
}

/** Returns the columns that keep it past its overlap. */
async function retireIfUnneeded(tx: KeyChange, key: TenantKey): Promise<string[]> {
  const leftMs = await overlapLeftMs(tx, key);
  const needing = PURPOSES[key.purpose].sealsColumns ? await columnsNeeding(tx, key) : [];
  if (leftMs > 0) {
    await updateKey(tx, key, { dueAt: new Date(Date.now() + leftMs) });
    return [];
  }
  if (needing.length > 0) await updateKey(tx, key, { dueAt: new Date(Date.now() + SETTLE_MS) });
  else await retireKey(tx, key, 'overlap_ended');
  return needing;
}
