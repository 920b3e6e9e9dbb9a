import { isSigned, type Gap } from '#libs/audit/evidence';
import { Keyring, type KeyedTransaction } from '#libs/keyring';
import { drainIntake } from '../chain/chainer.js';
import { recordEvent } from '../intake.js';
import type { ChainKeeper } from '../context.js';
import { isKnownLoss, Notices } from '../verify/notices.js';
import { firstLostBefore, hashAt } from './compare.js';
import { verifyingKeysOf } from './keys.js';
import { claimsOutside, nameOf, readOutside, type Claim } from './external.js';
import { addCheckpoints, checkpointsBetween, markPublished } from './rows.js';
import { checkpointAt } from './sign.js';
import { readChainEnd } from '../chain/head.js';

export interface Loss {
  /** The records that the checkpoints cover and the database lacks. */
  readonly gap: (Pick<Gap, 'from' | 'to'> & { readonly last: Claim }) | undefined;
  /** Checkpoints that agree with the chain, and only lack their rows. */
  readonly unlisted: readonly Claim[];
  /** The latest time on any of these checkpoints. */
  readonly signedUntil: string;
  /** How many recoveries the chain showed when this was found. */
  readonly recoveries: number;
}

/** What the database lacks of what its checkpoints say, that no earlier recovery has recorded. It changes nothing. */
export async function findLoss(
  { database, storage, masterKey }: ChainKeeper,
  tenantId: string,
): Promise<Loss> {
  const gaps = await database.forTenant(tenantId, async (tx) =>
    Notices.gaps(tx, await Keyring.load(tx, masterKey)),
  );
  const unlisted: Claim[] = [];
  let gap: Loss['gap'];
  let signedUntil = '';
  for await (const claim of claimsOutside(storage, tenantId, 0)) {
    if (isKnownLoss(claim, gaps)) continue;
    await database.forTenant(tenantId, async (tx) => {
      if ((await hashAt(tx, claim.seq)) !== claim.hash) {
        gap = {
          from: gap?.from ?? (await firstLostBefore(tx, claim)),
          to: claim.seq,
          last: claim,
        };
      } else {
        const rows = await checkpointsBetween(tx, claim.seq, claim.seq);
        if (rows.some((row) => nameOf(row) === nameOf(claim))) return;
        unlisted.push(claim);
      }
      if (claim.time > signedUntil) signedUntil = claim.time;
    });
  }
  return { gap, unlisted, signedUntil, recoveries: gaps.length };
}

/** Puts the gap in the chain, in one transaction with `alongside`, and signs it. */
export async function recordLoss(
  keeper: ChainKeeper,
  tenantId: string,
  { gap, unlisted, signedUntil, recoveries }: Loss,
  reason: string,
  alongside: (tx: KeyedTransaction) => Promise<void>,
): Promise<void> {
  const { database, storage, masterKey, stopping } = keeper;
  const keyring = await database.forTenant(tenantId, (tx) => Keyring.load(tx, masterKey));
  const keys = verifyingKeysOf(keyring);
  for (const claim of unlisted) {
    const checkpoint = await readOutside(storage, claim);
    if (checkpoint && isSigned(checkpoint, keys))
      await database.forTenant(tenantId, async ({ manager }) => {
        await addCheckpoints(manager, [checkpoint]);
        await markPublished(manager, [checkpoint]);
      });
  }
  if (!gap) return;

  const { from, to, last } = gap;
  const checkpoint = (await readOutside(storage, last)) ?? last;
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
  if (signed) await checkpointAt(keeper, keyring, signed);
}
