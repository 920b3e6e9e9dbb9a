import type { ChainVerdict } from '#libs/audit';
import type { EventView } from '#libs/contracts/events';
import { DAY, type Span } from './timeline.js';

export type Status = ChainVerdict['status'];

const BEST_FIRST: readonly Status[] = ['intact', 'gap', 'broken'];
/** A century. Only the forged times of a broken chain could fill it. */
const MOST_DAYS = 36_525;

export const dayOf = (time: number): number => Math.floor(time / DAY);

/** The verifications that the chain records. */
export class Verifications {
  readonly counts: Record<Status, number> = { intact: 0, gap: 0, broken: 0 };
  daily = 0;
  /** The worst result of each day. */
  readonly days = new Map<number, Status>();

  add(event: EventView): void {
    const status = BEST_FIRST.find((known) => known === event.outcome);
    if (!status) return;
    this.counts[status]++;
    if (event.trigger === 'daily') this.daily++;
    const day = dayOf(Date.parse(event.time));
    const before = this.days.get(day);
    const isNews = before
      ? BEST_FIRST.indexOf(status) > BEST_FIRST.indexOf(before)
      : this.days.size < MOST_DAYS;
    if (isNews) this.days.set(day, status);
  }

  /** Whole days only: the run of a day that the period cuts may lie outside it. */
  missedDays({ from, to }: Span): Set<number> {
    const missed = new Set<number>();
    const end = dayOf(to + 1);
    for (let day = Math.max(Math.ceil(from / DAY), end - MOST_DAYS); day < end; day++)
      if (!this.days.has(day)) missed.add(day);
    return missed;
  }
}
