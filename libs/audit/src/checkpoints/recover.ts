import { isSigned, type Gap } from '#libs/audit/evidence';
import { Keyring, type KeyedTransaction } from '#libs/keyring';
import { drainIntake } from '../chain/chainer.js';
import { recordEvent } from '../intake.js';
import type { ChainContext } from '../context.js';
import { hashAt } from '../tail.js';
import { isKnownLoss, Notices } from '../verify/notices.js';
import { firstLostBefore } from './compare.js';
import { verifyingKeysOf } from './keys.js';
import { listExternal, nameOf, readExternal, type CheckpointSummary } from './external.js';
import { addCheckpoints, checkpointsBetween, markPublished } from './rows.js';
import { checkpointAt } from './sign.js';
import { readChainEnd } from '../chain/head.js';

export interface Loss {
  /** The records that the checkpoints cover and the database lacks. */
  readonly gap: (Pick<Gap, 'from' | 'to'> & { readonly last: CheckpointSummary }) | undefined;
  /** Checkpoints that agree with the chain, and only lack their rows. */
  readonly unlisted: readonly CheckpointSummary[];
  /** The latest time on any of these checkpoints. */
  readonly signedUntil: string;
  /** How many recoveries the chain showed when this was found. */
  readonly recoveries: number;
}

/** What the database lacks of what its checkpoints say, that no earlier recovery has recorded. It changes nothing. */
export async function findLoss(
  { database, storage, masterKey }: ChainContext,
  tenantId: string,
): Promise<Loss> {
  const gaps = await database.forTenant(tenantId, async (tx) =>
    Notices.gaps(tx, await Keyring.load(tx, masterKey)),
  );
  const unlisted: CheckpointSummary[] = [];
  let gap: Loss['gap'];
  let signedUntil = '';
  for await (const summary of listExternal(storage, tenantId, 0)) {
    if (isKnownLoss(summary, gaps)) continue;
    await database.forTenant(tenantId, async (tx) => {
      if ((await hashAt(tx, summary.seq)) !== summary.hash) {
        gap = {
          from: gap?.from ?? (await firstLostBefore(tx, summary)),
          to: summary.seq,
          last: summary,
        };
      } else {
        const rows = await checkpointsBetween(tx, summary.seq, summary.seq);
        if (rows.some((row) => nameOf(row) === nameOf(summary))) return;
        unlisted.push(summary);
      }
      if (summary.time > signedUntil) signedUntil = summary.time;
    });
  }
  return { gap, unlisted, signedUntil, recoveries: gaps.length };
}

/** Puts the gap in the chain, in one transaction with `alongside`, and signs it. */
export async function recordLoss(
  context: ChainContext,
  tenantId: string,
  { gap, unlisted, signedUntil, recoveries }: Loss,
  reason: string,
  alongside: (tx: KeyedTransaction) => Promise<void>,
): Promise<void> {
  const { database, storage, masterKey, stopping } = context;
  const keyring = await database.forTenant(tenantId, (tx) => Keyring.load(tx, masterKey));
  const keys = verifyingKeysOf(keyring);
  for (const summary of unlisted) {
    const checkpoint = await readExternal(storage, summary);
    if (checkpoint && isSigned(checkpoint, keys))
      await database.forTenant(tenantId, async ({ manager }) => {
        await addCheckpoints(manager, [checkpoint]);
        await markPublished(manager, [checkpoint]);
      });
  }
  if (!gap) return;

  const { from, to, last } = gap;
  const checkpoint = (await readExternal(storage, last)) ?? last;
  // A recovery that was cut short may have left its event in the intake.
  await drainIntake(database, masterKey, tenantId, stopping);
  await database.forTenant(tenantId, async (tx) => {
    if ((await Notices.gaps(tx, keyring)).length !== recoveries) return;
    await recordEvent(tx, keyring, {
      type: 'audit.gap',
      actor: null,
      outcome: 'lost',
      detail: { from, to, reason, checkpoint, signedUntil },
    });
    await alongside({ ...tx, keyring });
  });
  await drainIntake(database, masterKey, tenantId, stopping);
  const { signed } = await database.forTenant(tenantId, (tx) => readChainEnd(tx, keyring));
  if (signed) await checkpointAt(context, keyring, signed);
}
