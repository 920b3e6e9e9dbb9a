import { LRUCache } from 'lru-cache';

/** Anything shorter is ordinary work, or a pause that is not the tenant's doing. */
const NOTICED_MS = 10;
/** Loading a parser, or compiling a schema, takes this long once. */
const ALLOWANCE_MS = 1000;
/** The part of the main thread's time that one tenant's overruns may take in the long run. */
const SHARE = 0.01;

/** Finds the tenants whose checks keep holding up the main thread. */
export class CpuBudget {
  /** When each tenant's overruns will have been paid off. */
  private readonly clearAt = new LRUCache<string, number>({ max: 10_000 });

  constructor(private readonly now = (): number => performance.now()) {}

  note(tenantId: string, ms: number): void {
    if (ms < NOTICED_MS) return;
    this.clearAt.set(tenantId, Math.max(this.clearAt.get(tenantId) ?? 0, this.now()) + ms / SHARE);
  }

  exceedsCpuBudget(tenantId: string): boolean {
    const clearAt = this.clearAt.get(tenantId);
    return clearAt !== undefined && (clearAt - this.now()) * SHARE > ALLOWANCE_MS;
  }
}
