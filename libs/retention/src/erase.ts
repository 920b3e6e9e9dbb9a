import type { ChainContext } from '#libs/audit';
import type { Erasure } from '#libs/audit/evidence';
import { isOnLegalHold } from '#libs/database';
import { Keyring, type KeyedTransaction } from '#libs/keyring';

export class OnHold extends Error {}

/** Runs work that removes personal data, unless there is a legal hold. A hold that is being placed waits for it. */
export function unlessOnHold<T>(
  { database, masterKey, stopping }: ChainContext,
  tenantId: string,
  work: (tx: KeyedTransaction) => Promise<T>,
): Promise<T> {
  stopping.throwIfAborted();
  return database.forTenant(tenantId, async (tx) => {
    if (await isOnLegalHold(tx)) throw new OnHold();
    return work({ ...tx, keyring: await Keyring.load(tx, masterKey) });
  });
}

/** Numbers in ascending order, as runs. */
export function rangesOf(seqs: readonly number[]): Erasure['ranges'] {
  const ranges: Erasure['ranges'] = [];
  for (const seq of seqs) {
    const last = ranges.at(-1);
    if (last?.[1] === seq - 1) last[1] = seq;
    else ranges.push([seq, seq]);
  }
  return ranges;
}
