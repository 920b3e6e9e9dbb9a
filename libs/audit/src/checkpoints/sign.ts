import { CheckpointRow } from '#libs/database';
import { isSigned, signCheckpoint, type Checkpoint } from '#libs/audit/evidence';
import { Keyring } from '#libs/keyring';
import type { Tip } from '../chain/head.js';
import type { ChainContext } from '../context.js';
import { signerOf, verifyingKeysOf } from './keys.js';
import { publish } from './external.js';
import { addCheckpoints, checkpointIn, markPublished } from './rows.js';

/** With the sweep's second and up to 1.5 s for the chain, an event has its checkpoint within 10 s. */
export const CHECKPOINT_EVERY_MS = { busy: 5000, idle: 86_400_000 } as const;

export const sign = (keyring: Keyring, { seq, hash }: Tip): Checkpoint =>
  signCheckpoint(signerOf(keyring), {
    tenant: keyring.tenantId,
    seq,
    hash: hash.toString('hex'),
    time: new Date().toISOString(),
  });

export function isDue(head: Tip, last: Checkpoint | undefined): boolean {
  if (head.seq === 0) return false;
  if (!last) return true;
  const age = Date.now() - Date.parse(last.time);
  if (last.seq === head.seq) return age >= CHECKPOINT_EVERY_MS.idle;
  // After a clock has stepped back, the last one is from the future.
  return head.seq > last.seq && (age < 0 || age >= CHECKPOINT_EVERY_MS.busy);
}

/** For a record that has just been verified. */
export async function checkpointAt(
  context: ChainContext,
  keyring: Keyring,
  tip: Tip,
): Promise<Checkpoint> {
  const checkpoint = sign(keyring, tip);
  await context.database.forTenant(keyring.tenantId, ({ manager }) =>
    addCheckpoints(manager, [checkpoint]),
  );
  await publishWaiting(context, keyring.tenantId);
  return checkpoint;
}

/** The database has each one first, so a file without a row shows that the database went back. */
export async function publishWaiting(
  { database, storage, masterKey }: ChainContext,
  tenantId: string,
): Promise<void> {
  const waiting = await database.forTenant(tenantId, async (tx) => {
    const rows = await tx.manager.findBy(CheckpointRow, { tenantId, published: false });
    if (rows.length === 0) return [];
    // Or the database's owner could write to the storage, and over its files, through a forged row.
    const keys = verifyingKeysOf(await Keyring.load(tx, masterKey));
    return rows.map(checkpointIn).filter((checkpoint) => isSigned(checkpoint, keys));
  });
  for (const checkpoint of waiting) {
    await publish(storage, checkpoint);
    await database.forTenant(tenantId, ({ manager }) => markPublished(manager, [checkpoint]));
  }
}
