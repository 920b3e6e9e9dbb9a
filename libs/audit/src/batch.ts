import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { DatabaseUnavailable, lockFreeNames, type Database } from '#libs/database';

/** Each holds a lock, and PostgreSQL sets aside room for 64 in a transaction. */
export const TENANTS_IN_BATCH = 50;
/** What a worker remembers of tenants only saves work, so it may forget those that rest. */
export const TENANTS_REMEMBERED = 20_000;

export type LogError = (error: unknown) => void;

/** A transaction that sees no rows but through the functions that take a list of tenants, and enter each in turn. */
export const inBatch = <T>(
  database: Database,
  work: (manager: EntityManager) => Promise<T>,
): Promise<T> => database.forTenant('', ({ manager }) => work(manager));

/** Does one kind of work for many tenants in one transaction, so that none of them can hold up the others. */
export class Batches {
  /** They have a transaction to themselves until it succeeds. */
  private readonly failed = new LRUCache<string, true>({ max: TENANTS_REMEMBERED });

  constructor(
    private readonly database: Database,
    private readonly lockOf: (tenantId: string) => string,
    private readonly logError: LogError,
  ) {}

  /** Leaves out the tenants whose lock someone else has, and those that fail. Only an outage is thrown. */
  async run<Outcome>(
    tenantIds: readonly string[],
    work: (manager: EntityManager, tenantIds: string[]) => Promise<Outcome[]>,
  ): Promise<Outcome[]> {
    const attempt = async (group: readonly string[]): Promise<Outcome[]> => {
      const [only] = group.length === 1 ? group : [];
      try {
        const outcomes = await inBatch(this.database, async (manager) =>
          work(manager, await this.lock(manager, group)),
        );
        if (only) this.failed.delete(only);
        return outcomes;
      } catch (error) {
        if (error instanceof DatabaseUnavailable) throw error;
        if (!only) return oneByOne(group);
        this.failed.set(only, true);
        this.logError(error);
        return [];
      }
    };
    const oneByOne = async (group: readonly string[]): Promise<Outcome[]> => {
      const outcomes: Outcome[] = [];
      for (const id of group) outcomes.push(...(await attempt([id])));
      return outcomes;
    };
    const apart = tenantIds.filter((id) => this.failed.has(id));
    const together = tenantIds.filter((id) => !this.failed.has(id));
    return [...(together.length > 0 ? await attempt(together) : []), ...(await oneByOne(apart))];
  }

  private async lock(manager: EntityManager, tenantIds: readonly string[]): Promise<string[]> {
    // A row that someone keeps locked is a failure like any other.
    await manager.query(`SET LOCAL lock_timeout = '250ms'`);
    const taken = await lockFreeNames(manager, tenantIds.map(this.lockOf));
    return tenantIds.filter((id) => taken.has(this.lockOf(id)));
  }
}
