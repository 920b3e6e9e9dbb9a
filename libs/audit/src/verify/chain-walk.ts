import type { TenantTransaction } from '#libs/database';
import { NOTICE_TYPES } from '#libs/audit/evidence';
import { Keyring } from '#libs/keyring';
import { drainIntake } from '../chain/chainer.js';
import { hashAt } from '../tail.js';
import { checkLink, type Fault } from './check-link.js';
import { CheckpointComparison } from '../checkpoints/compare.js';
import { readChainEnd, type ChainEnd, type Tip } from '../chain/head.js';
import type { ChainContext } from '../context.js';
import { Notices } from './notices.js';
import { GENESIS_HASH, type StoredEvent } from '../record.js';
import { readRun } from './read-run.js';

export interface ChainVerdict {
  /** `gap`: sound, but for a loss that a recovery recorded. */
  readonly status: 'intact' | 'gap' | 'broken';
  readonly records: number;
  readonly firstBadSeq: number | null;
  readonly reason: string | null;
}

interface Start {
  readonly keyring: Keyring;
  readonly end: ChainEnd;
  readonly notices: Notices;
  readonly previous: Tip;
}

const PAGE = 1000;

/** One pass over a tenant's chain, in bounded memory, that verifies what it hands out. */
export class ChainWalk {
  readonly keyring: Keyring;
  notices: Notices;
  private readonly end: ChainEnd;
  private readonly checkpoints: CheckpointComparison;
  private previous: Tip;
  private records = 0;
  private fault: Fault | undefined;

  private constructor(
    private readonly context: ChainContext,
    start: Start,
  ) {
    ({
      keyring: this.keyring,
      end: this.end,
      notices: this.notices,
      previous: this.previous,
    } = start);
    this.checkpoints = new CheckpointComparison(
      context,
      start.keyring,
      start.previous.seq + 1,
      start.notices.gaps,
    );
  }

  /** Covers every event that was recorded before this call, from the one that `findFirst` names. */
  static async begin(
    context: ChainContext,
    tenantId: string,
    findFirst?: (tx: TenantTransaction, lastSeq: number) => Promise<number>,
  ): Promise<ChainWalk> {
    const { database, masterKey, stopping } = context;
    await drainIntake(database, masterKey, tenantId, stopping);
    const read = async (tx: TenantTransaction): Promise<Start> => {
      const keyring = await Keyring.load(tx, masterKey);
      const end = await readChainEnd(tx, keyring);
      const seq = Math.max(1, (await findFirst?.(tx, end.last.seq)) ?? 1) - 1;
      // The first record's MAC covers this hash.
      const hash = seq === 0 ? GENESIS_HASH : Buffer.from((await hashAt(tx, seq)) ?? '', 'hex');
      return { keyring, end, notices: await Notices.load(tx, keyring), previous: { seq, hash } };
    };
    return new ChainWalk(context, await database.forTenant(tenantId, read, 'REPEATABLE READ'));
  }

  get isBroken(): boolean {
    return this.fault !== undefined;
  }

  /** It goes on past a fault, so that a damaged log can still be exported. */
  async *pages(): AsyncGenerator<StoredEvent[]> {
    // From the very start, a row that was planted before record 1 is found too.
    for (let reading = this.read(this.previous.seq || undefined); ;) {
      const page = await reading;
      const last = page.at(-1);
      if (!last) break;
      this.context.stopping.throwIfAborted();
      // The database reads the next page while this one is checked.
      reading = last.seq < this.end.last.seq ? this.read(last.seq) : Promise.resolve([]);
      reading.catch(() => undefined);
      await this.check(page);
      yield page;
    }
    this.fault ??= this.faultAtEnd() ?? (await this.checkpoints.check([]));
  }

  async verify(): Promise<ChainVerdict> {
    const pages = this.pages();
    while (!(await pages.next()).done);
    return this.verdict();
  }

  /** Meaningful once `pages` has ended. */
  verdict(): ChainVerdict {
    const { fault, records } = this;
    if (fault) return { status: 'broken', records, firstBadSeq: fault.seq, reason: fault.reason };
    const lost = this.notices.gaps.map(({ from, to }) => `${from} to ${to}`);
    const reason =
      lost.length > 0
        ? `a restore lost the records that were numbered ${lost.join(' and ')}`
        : null;
    return { status: reason ? 'gap' : 'intact', records, firstBadSeq: null, reason };
  }

  private async read(after: number | undefined): Promise<StoredEvent[]> {
    const found = await this.context.database.forTenant(this.keyring.tenantId, (tx) =>
      readRun(tx, after, PAGE),
    );
    return found.filter(({ seq }) => seq <= this.end.last.seq);
  }

  private async check(page: readonly StoredEvent[]): Promise<void> {
    const isErased = ({ detail, seq, type }: StoredEvent): boolean =>
      !detail &&
      !NOTICE_TYPES.some((notice) => notice === type) &&
      this.notices.erasureOf(seq) !== undefined;
    if (!this.fault && page.some((event) => !event.detail && !isErased(event)))
      await this.readNoticesAgain();
    // First, since its round trips let the next page's query get under way.
    const isInOrder = page.at(-1)?.seq === this.previous.seq + page.length;
    const againstCheckpoints =
      !this.fault && isInOrder ? await this.checkpoints.check(page) : undefined;
    for (const event of page) {
      this.fault ??= checkLink(this.keyring, this.previous, event, isErased(event));
      this.previous = event;
    }
    this.records += page.length;
    this.fault ??= againstCheckpoints;
  }

  /** An erasure may have run since the walk began. */
  private async readNoticesAgain(): Promise<void> {
    const { database, masterKey, stopping } = this.context;
    const { tenantId } = this.keyring;
    await drainIntake(database, masterKey, tenantId, stopping);
    this.notices = await database.forTenant(tenantId, async (tx) =>
      Notices.load(tx, await Keyring.load(tx, masterKey)),
    );
  }

  private faultAtEnd(): Fault | undefined {
    const { signed } = this.end;
    const { seq, hash } = this.previous;
    if (signed?.seq === seq && signed.hash.equals(hash)) return undefined;
    const reason =
      signed && signed.seq > seq
        ? 'the record is missing'
        : 'the signed head does not say that the chain ends here';
    return { seq: seq + 1, reason };
  }
}
