import { LRUCache } from 'lru-cache';
import { Batcher } from '#libs/base/async';
import {
  DatabaseUnavailable,
  lockName,
  readVersion,
  type Database,
  type TenantTransaction,
} from '#libs/database';

export interface Locks {
  readonly names: readonly string[];
  /** No change of the tenant may commit meanwhile. */
  readonly keepsVersion?: boolean;
}

type Work<Result> = (tx: TenantTransaction, version: number | undefined) => Promise<Result>;

interface Job extends Locks {
  readonly work: Work<unknown>;
  outcome?: { readonly result: unknown } | { readonly error: unknown };
}

const MAX_JOBS = 100;
const MAX_TENANTS = 5000;

/**
 * One transaction at a time for each tenant, shared by the work that has waited for it. So a burst
 * takes one connection of the pool, and few writes to the disk.
 */
export class LockedTransactions {
  private readonly batchers = new LRUCache<string, Batcher<Job, void>>({
    max: MAX_TENANTS,
    memoMethod: (tenantId) => new Batcher((jobs) => this.commit(tenantId, jobs), MAX_JOBS),
  });

  constructor(private readonly database: Database) {}

  /** Resolves once `work` is committed. It is given the tenant's version, and runs again if other work fails. */
  async run<Result>(tenantId: string, locks: Locks, work: Work<Result>): Promise<Result> {
    const job: Job = { ...locks, work };
    await this.batchers.memo(tenantId).add(job);
    if (job.outcome && 'error' in job.outcome) throw job.outcome.error;
    return job.outcome?.result as Result;
  }

  private async commit(tenantId: string, jobs: readonly Job[]): Promise<void> {
    let running = undefined as Job | undefined;
    try {
      await this.database.forTenant(tenantId, async (tx) => {
        await lockName(tx.manager, ...jobs.flatMap(({ names }) => names));
        const version = await readVersion(
          tx,
          jobs.some(({ keepsVersion }) => keepsVersion),
        );
        for (running of jobs) running.outcome = { result: await running.work(tx, version) };
        running = undefined;
      });
    } catch (error) {
      if (!running || error instanceof DatabaseUnavailable) throw error;
      running.outcome = { error };
      const others = jobs.filter((job) => job !== running);
      if (others.length > 0) await this.commit(tenantId, others);
    }
  }
}
