import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { isSigned, type Checkpoint } from '#libs/audit/evidence';
import type { Keyring } from '#libs/keyring';
import { TENANTS_REMEMBERED, type LogError } from '../batch.js';
import type { ChainContext } from '../context.js';
import { isKnownLoss, Notices } from '../verify/notices.js';
import { verifyingKeysOf } from './keys.js';
import { listExternal, nameOf, type CheckpointSummary } from './external.js';
import { checkpointsBetween } from './rows.js';

/** A tenant's last checkpoint in the database, and the one that has just been added after it. */
export interface CheckpointPair {
  readonly keyring: Keyring;
  readonly last: Checkpoint | undefined;
  readonly added: Checkpoint | undefined;
}

export interface Watched {
  readonly keyring: Keyring;
  /** The newest authentic checkpoint that the database was seen to have. */
  readonly newest: Checkpoint | undefined;
  /** Where the next comparison with the storage begins. */
  agreedUpTo: number;
  /** 0 while a comparison cannot wait. */
  comparedAt: number;
}

/** Of a batch's tenants that give no cause for a comparison, so many have one all the same. */
const TURNS_IN_BATCH = 1;
const PAGE = 1000;

/** Notices a database that has gone back, without listing the storage for each checkpoint. */
export class RollbackWatch {
  private readonly tenants = new LRUCache<string, Watched>({ max: TENANTS_REMEMBERED });

  constructor(
    private readonly context: ChainContext,
    private readonly complainOfLoss: LogError,
  ) {}

  /** Nothing if its last checkpoint is forged: such a row with a high number would hold back every real one. */
  note({ keyring, last, added }: CheckpointPair): Watched | undefined {
    const before = this.tenants.get(keyring.tenantId);
    const { newest } = before ?? {};
    if (last && !isDeepStrictEqual(last, newest) && !isSigned(last, verifyingKeysOf(keyring)))
      return undefined;
    const wentBack = newest && (!last || last.seq < newest.seq || last.time < newest.time);
    const watched = {
      keyring,
      newest: added ?? last,
      agreedUpTo: Math.min(before?.agreedUpTo ?? Infinity, last?.seq ?? 0),
      comparedAt: before && !wentBack ? before.comparedAt : 0,
    };
    this.tenants.set(keyring.tenantId, watched);
    return watched;
  }

  /** Those that are new to this process or have gone back, and those that have waited longest. */
  static toCompare(batch: readonly Watched[]): Watched[] {
    return batch
      .toSorted((a, b) => a.comparedAt - b.comparedAt)
      .filter(({ comparedAt }, place) => comparedAt === 0 || place < TURNS_IN_BATCH);
  }

  /** Whether the storage has a checkpoint that the database lacks, among all since the last comparison. */
  async isBehind(watched: Watched): Promise<boolean> {
    const { keyring, agreedUpTo, newest } = watched;
    watched.comparedAt = 0;
    const page: CheckpointSummary[] = [];
    let hasAgreed = agreedUpTo === 0;
    for await (const summary of listExternal(this.context.storage, keyring.tenantId, agreedUpTo)) {
      hasAgreed ||= summary.seq === agreedUpTo;
      if (page.push(summary) === PAGE && (await this.lacksAny(keyring, page.splice(0))))
        return true;
    }
    if (!hasAgreed) this.complainOfLoss(`record ${agreedUpTo} of tenant ${keyring.tenantId}`);
    if (await this.lacksAny(keyring, page)) return true;
    watched.agreedUpTo = newest?.seq ?? 0;
    watched.comparedAt = performance.now();
    return false;
  }

  private async lacksAny(
    keyring: Keyring,
    summaries: readonly CheckpointSummary[],
  ): Promise<boolean> {
    const [first, last] = [summaries.at(0), summaries.at(-1)];
    if (!first || !last) return false;
    return this.context.database.forTenant(keyring.tenantId, async (tx) => {
      const known = new Set((await checkpointsBetween(tx, first.seq, last.seq)).map(nameOf));
      const missing = summaries.filter((summary) => !known.has(nameOf(summary)));
      if (missing.length === 0) return false;
      const gaps = await Notices.gaps(tx, keyring);
      return missing.some((summary) => !isKnownLoss(summary, gaps));
    });
  }
}
