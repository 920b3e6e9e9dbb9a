import type { Rate } from '#libs/base/units';

/** Bounds the requests that are traced, whatever callers ask for. No one party can take more than half. */
export class TraceQuota {
  private readonly spent = new Map<string, number>();
  private total = 0;
  private until = 0;

  constructor(private readonly rate: Rate) {}

  hasRoomFor(party: string, now: number): boolean {
    if (now >= this.until) {
      this.until = now + this.rate.windowMs;
      this.total = 0;
      this.spent.clear();
    }
    return this.total < this.rate.limit && (this.spent.get(party) ?? 0) < this.rate.limit / 2;
  }

  spend(party: string): void {
    this.total++;
    this.spent.set(party, (this.spent.get(party) ?? 0) + 1);
  }
}
