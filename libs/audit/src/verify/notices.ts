import type { TenantTransaction } from '#libs/database';
import {
  covers,
  erasureSchema,
  gapSchema,
  type Erasure,
  type Gap,
  type NoticeLine,
} from '#libs/audit/evidence';
import type { EventType } from '#libs/contracts/event-types';
import type { Keyring } from '#libs/keyring';
import { isAuthentic } from './check-link.js';
import { searchEvents } from '../search.js';
import type { StoredEvent } from '../record.js';

export type Noticed<Notice> = Notice & { readonly line: NoticeLine };

const PAGE = 200;

/** A forged one is left out here, and found when the walk reaches it. */
export async function* authenticEvents(
  tx: TenantTransaction,
  keyring: Keyring,
  type: EventType,
): AsyncGenerator<StoredEvent> {
  for (let after: number | undefined = 0; after !== undefined;) {
    const page: StoredEvent[] = await searchEvents(tx, { type }, { after, limit: PAGE });
    yield* page.filter((event) => isAuthentic(keyring, event));
    after = page.length === PAGE ? page.at(-1)?.seq : undefined;
  }
}

async function read<Detail extends object>(
  events: AsyncIterable<StoredEvent>,
  schema: { parse(value: unknown): Detail },
): Promise<Noticed<Detail & Pick<Gap, 'seq' | 'time'>>[]> {
  const notices = [];
  for await (const { seq, time, record, salt, detail } of events) {
    const line = {
      record: record.toString(),
      salt: salt?.toString('hex') ?? '',
      detail: String(detail),
    };
    notices.push({ ...schema.parse(JSON.parse(line.detail)), seq, time: time.toISOString(), line });
  }
  return notices;
}

/**
 * A recovery answers for the checkpoints that it found, and not for later records: their checkpoints
 * can have earlier times, if the clock has stepped back since.
 */
export const isKnownLoss = (
  { seq, time }: { readonly seq: number; readonly time: string },
  gaps: readonly Gap[],
): boolean => gaps.some((gap) => seq <= gap.to && time <= (gap.signedUntil ?? gap.time));

/** A chain's own account of what is not in it. */
export class Notices {
  private lastUsed: Noticed<Erasure> | undefined;

  private constructor(
    readonly erasures: readonly Noticed<Erasure>[],
    readonly gaps: readonly Noticed<Gap>[],
  ) {}

  static async load(tx: TenantTransaction, keyring: Keyring): Promise<Notices> {
    return new Notices(
      await read(authenticEvents(tx, keyring, 'audit.erased'), erasureSchema),
      await Notices.gaps(tx, keyring),
    );
  }

  static gaps(tx: TenantTransaction, keyring: Keyring): Promise<Noticed<Gap>[]> {
    return read(authenticEvents(tx, keyring, 'audit.gap'), gapSchema);
  }

  erasureOf(seq: number): Noticed<Erasure> | undefined {
    // Neighbours were mostly erased together.
    if (!this.lastUsed || !covers(this.lastUsed, seq))
      this.lastUsed = this.erasures.find((erasure) => covers(erasure, seq));
    return this.lastUsed;
  }
}
