export interface Span {
  readonly from: number;
  readonly to: number;
}

export const DECISIONS = ['allow', 'hold', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];
export type Bar = Record<Decision, number> & { readonly start: number };

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Each is a multiple of the one before, so bars merge exactly. After the last they double. */
const STEPS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY];
const A_MONDAY = 4 * DAY;
/** A quarter still gets a bar for each day. */
const MOST_BARS = 93;

/** Calls by decision over time. Its bars widen as the times spread, so their number is bounded. */
export class Timeline {
  step = MINUTE;
  private first = Infinity;
  private last = -Infinity;
  private bars = new Map<number, Bar>();

  add(time: number, decision: Decision): void {
    if (!Number.isFinite(time)) return;
    this.reach(time);
    this.barAt(time)[decision]++;
  }

  /** Every bar of the span, the empty ones too. */
  over({ from, to }: Span): Bar[] {
    if (from <= to) for (const time of [from, to]) this.reach(time);
    const bars = [];
    for (let time = this.startOf(this.first); time <= this.last; time += this.step)
      bars.push(this.barAt(time));
    return bars;
  }

  private startOf(time: number): number {
    return Math.floor((time - A_MONDAY) / this.step) * this.step + A_MONDAY;
  }

  private barAt(time: number): Bar {
    const start = this.startOf(time);
    const bar = this.bars.get(start) ?? { start, allow: 0, hold: 0, deny: 0 };
    this.bars.set(start, bar);
    return bar;
  }

  private reach(time: number): void {
    this.first = Math.min(this.first, time);
    this.last = Math.max(this.last, time);
    while (this.startOf(this.last) - this.startOf(this.first) >= MOST_BARS * this.step) {
      const narrow = this.bars;
      this.step = STEPS.find((step) => step > this.step) ?? this.step * 2;
      this.bars = new Map();
      for (const bar of narrow.values())
        for (const decision of DECISIONS) this.barAt(bar.start)[decision] += bar[decision];
    }
  }
}
