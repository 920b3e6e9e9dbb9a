import type { Database } from '#libs/database';
import { pruneLongWindows } from './long-windows.js';

export const PRUNE_WINDOWS_EVERY_MS = 3_600_000;
const CLOCK_TOLERANCE_MS = 60_000;

/** Removes long windows that are over, but only on a clock that has not stepped since the last round. */
export class WindowPruner {
  /** The database's clock less this process's monotonic one. */
  private lastOffset = Infinity;

  constructor(private readonly database: Database) {}

  async prune(): Promise<void> {
    const [clock] = await this.database.acrossTenants<{ now: Date }>('SELECT now()');
    if (!clock) return;
    const offset = clock.now.getTime() - performance.now();
    const isSteady = Math.abs(offset - this.lastOffset) < CLOCK_TOLERANCE_MS;
    this.lastOffset = offset;
    if (!isSteady) return;

    for (const { id } of await this.database.acrossTenants<{ id: string }>(
      'SELECT tenants_with_windows_to_prune($1) AS id',
      [clock.now],
    ))
      await this.database.forTenant(id, (tx) => pruneLongWindows(tx, clock.now));
  }
}
