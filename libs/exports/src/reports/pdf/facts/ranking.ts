export interface Ranked<Column extends string> {
  readonly key: string;
  label: string;
  total: number;
  readonly counts: Partial<Record<Column, number>>;
}

/**
 * Counts by name in bounded memory. When it is full it forgets the rarer half, so a flood of
 * made-up names cannot keep a frequent one out.
 */
export class Ranking<Column extends string> {
  /** These two stay exact. */
  total = 0;
  readonly counts: Partial<Record<Column, number>> = {};
  /** The most by which a name's total can be too low. */
  shortfall = 0;
  private entries = new Map<string, Ranked<Column>>();

  constructor(private readonly capacity = 20_000) {}

  get size(): number {
    return this.entries.size;
  }

  add(key: string, column: Column, label = ''): void {
    let entry = this.entries.get(key);
    if (!entry) {
      if (this.entries.size >= this.capacity) this.forgetRarerHalf();
      entry = { key, label, total: 0, counts: {} };
      this.entries.set(key, entry);
    }
    if (label) entry.label = label;
    for (const sum of [entry, this]) {
      sum.total++;
      sum.counts[column] = (sum.counts[column] ?? 0) + 1;
    }
  }

  labelOf(key: string): string | undefined {
    return this.entries.get(key)?.label;
  }

  top(count: number): Ranked<Column>[] {
    return [...this.entries.values()].sort((a, b) => b.total - a.total).slice(0, count);
  }

  private forgetRarerHalf(): void {
    const kept = this.top(Math.floor(this.capacity / 2) + 1);
    this.shortfall += kept.pop()?.total ?? 0;
    this.entries = new Map(kept.map((entry) => [entry.key, entry]));
  }
}
