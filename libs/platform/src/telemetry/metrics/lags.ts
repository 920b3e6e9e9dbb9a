/** A tenant's oldest event that waits for a stage, by the time that it was stamped with. */
export interface WaitingEvent {
  readonly stage: 'chain' | 'checkpoint';
  readonly tenant: string;
  readonly stamp: string;
}

type Stage = WaitingEvent['stage'];
type Seen = Partial<Record<Stage, { readonly stamp: string; readonly ageMs: number }>>;

/** An event is stamped before its transaction commits, which may take this long. */
const TOLERANCE_MS = 60_000;

/** Follows the ages of waiting events from one look to the next, so that a step of the wall clock changes none. */
export class Lags {
  private tenants = new Map<string, Seen>();
  private lookedAt: number | undefined;

  /** The greatest age in seconds for each stage. */
  update(
    events: readonly WaitingEvent[],
    wall = Date.now(),
    monotonic = performance.now(),
  ): Record<Stage, number> {
    const passed = monotonic - (this.lookedAt ?? -Infinity);
    const tenants = new Map<string, Seen>();
    const lags = { chain: 0, checkpoint: 0 };
    for (const { stage, tenant, stamp } of events) {
      const seen = this.tenants.get(tenant) ?? {};
      const before = seen[stage];
      // It is no older than the one before it, or than the one that was on its way here.
      const most = passed + ((before ?? seen.chain)?.ageMs ?? 0);
      const byWall = wall - Date.parse(stamp);
      const byPrevious = before ? most - (Date.parse(stamp) - Date.parse(before.stamp)) : 0;
      const ageMs =
        before?.stamp === stamp
          ? most
          : ([byWall, byPrevious].find((age) => age >= 0 && age <= most + TOLERANCE_MS) ?? 0);
      tenants.set(tenant, { ...tenants.get(tenant), [stage]: { stamp, ageMs } });
      lags[stage] = Math.max(lags[stage], ageMs / 1000);
    }
    [this.tenants, this.lookedAt] = [tenants, monotonic];
    return lags;
  }
}
