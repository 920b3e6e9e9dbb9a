import type { KeyObject } from 'node:crypto';
import type { TenantTransaction } from '#libs/database';
import { isSigned, type Gap } from '#libs/audit/evidence';
import { Keyring } from '#libs/keyring';
import { hashAt } from '../tail.js';
import type { Fault } from '../verify/check-link.js';
import type { Tip } from '../chain/head.js';
import type { ChainContext } from '../context.js';
import { isKnownLoss } from '../verify/notices.js';
import { verifyingKeysOf } from './keys.js';
import { listExternal, nameOf, type CheckpointSummary } from './external.js';
import { checkpointsBetween, hasCheckpointOutside } from './rows.js';

const BEYOND = Number.MAX_SAFE_INTEGER;
const FORGED = "a checkpoint in the database is not signed by the tenant's keys";
/** A restore and tampering look alike from here, so the command comes with its condition. */
const IF_RESTORED =
  'Treat it as tampering, unless the operator is known to have restored a backup: only then should they run "gatehouse recover"';
const UNLISTED = `a checkpoint that is kept outside the database is missing from it. ${IF_RESTORED}`;

/**
 * Where the history that a checkpoint signed ends in this database. All that is newer than it came
 * after the loss, and that goes for checkpoints as for records.
 */
export async function firstLostBefore(
  { manager, tenantId }: TenantTransaction,
  lost: CheckpointSummary,
): Promise<number> {
  const [found] = await manager.query<{ seq: number }[]>(
    `WITH shared AS (SELECT coalesce(max(seq), 0) AS seq FROM audit_checkpoints
                     WHERE tenant_id = $1 AND seq > 0 AND seq < $2 AND time <= $3)
     SELECT coalesce(min(seq) FILTER (WHERE time > $3), max(seq) + 1, (TABLE shared) + 1) AS seq
     FROM audit_log WHERE tenant_id = $1 AND seq > (TABLE shared) AND seq <= $2`,
    [tenantId, lost.seq, lost.time],
  );
  return Math.min(found?.seq ?? 1, lost.seq);
}

/** Compares a chain, a page at a time, with its checkpoints in the database and outside it. */
export class CheckpointComparison {
  private keys: Map<string, KeyObject>;
  private readonly outside: AsyncGenerator<CheckpointSummary, undefined>;
  private next: CheckpointSummary | undefined;
  /** It waits for the end, since a restore that loses a checkpoint's row has mostly lost records too. */
  private unlisted: Fault | undefined;

  constructor(
    private readonly context: ChainContext,
    private readonly keyring: Keyring,
    private from: number,
    private readonly gaps: readonly Gap[],
  ) {
    this.keys = verifyingKeysOf(keyring);
    this.outside = listExternal(context.storage, keyring.tenantId, from);
  }

  /** For the next records, which follow each other. With none, for all that lies past the last page. */
  async check(page: readonly Tip[]): Promise<Fault | undefined> {
    const [from, to] = [this.from, page.at(-1)?.seq ?? BEYOND];
    this.from = to + 1;
    // The files first: one that is made meanwhile has its row by then.
    const summaries = (await this.summariesUpTo(to)).filter(
      (summary) => !isKnownLoss(summary, this.gaps),
    );
    return this.context.database.forTenant(this.keyring.tenantId, async (tx) => {
      const rows = await checkpointsBetween(tx, from, to);
      // The key may have been rotated since the walk began.
      if (rows.some(({ key }) => !this.keys.has(key)))
        this.keys = verifyingKeysOf(await Keyring.load(tx, this.context.masterKey));
      const known = new Set(rows.map(nameOf));
      for (const summary of [...rows, ...summaries].sort((a, b) => a.seq - b.seq)) {
        const { seq } = summary;
        const row = rows.find((candidate) => candidate === summary);
        if (row && !isSigned(row, this.keys))
          return this.unlisted ?? { seq: page.length > 0 ? seq : from, reason: FORGED };
        const hash = page[seq - from]?.hash.toString('hex') ?? (await hashAt(tx, seq));
        if (hash !== summary.hash)
          return { seq: await firstLostBefore(tx, summary), reason: lossOf(summary) };
        if (!known.has(nameOf(summary))) this.unlisted ??= { seq, reason: UNLISTED };
      }
      if (page.length > 0) return undefined;
      const isPlanted = await hasCheckpointOutside(tx, 1, BEYOND);
      return this.unlisted ?? (isPlanted ? { seq: from, reason: FORGED } : undefined);
    });
  }

  private async summariesUpTo(seq: number): Promise<CheckpointSummary[]> {
    const summaries: CheckpointSummary[] = [];
    for (
      this.next ??= (await this.outside.next()).value;
      this.next && this.next.seq <= seq;
      this.next = (await this.outside.next()).value
    )
      summaries.push(this.next);
    return summaries;
  }
}

const lossOf = ({ seq, time }: CheckpointSummary): string =>
  `the database lacks the history up to record ${seq} that a checkpoint signed at ${time}: it was rolled back, or the end of the chain was removed. ${IF_RESTORED}`;
