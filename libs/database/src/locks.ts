import type { EntityManager } from 'typeorm';
import type { TenantTransaction } from './database.js';

/** Waits for the locks of these names, and holds them until the transaction ends. */
export async function lockName(manager: EntityManager, ...names: string[]): Promise<void> {
  // In one order, so that two transactions cannot deadlock.
  await manager.query(
    'SELECT pg_advisory_xact_lock(hashtextextended(name, 0)) FROM unnest($1::text[]) name',
    [[...new Set(names)].sort()],
  );
}

/** Takes those of `lockName`'s locks that are free, and returns their names. It never waits, and so cannot deadlock. */
export async function lockFreeNames(
  manager: EntityManager,
  names: readonly string[],
): Promise<Set<string>> {
  const taken = await manager.query<{ name: string }[]>(
    'SELECT name FROM unnest($1::text[]) name WHERE pg_try_advisory_xact_lock(hashtextextended(name, 0))',
    [names],
  );
  return new Set(taken.map(({ name }) => name));
}

/** Puts the transaction in one order with the tenant's changes, without raising its version. */
export async function lockTenant({ manager, tenantId }: TenantTransaction): Promise<void> {
  await manager.query('SELECT FROM tenants WHERE id = $1 FOR NO KEY UPDATE', [tenantId]);
}

/** With `keep`, no change of the tenant commits before this transaction has. */
export async function readVersion(
  { manager, tenantId }: TenantTransaction,
  keep: boolean,
): Promise<number | undefined> {
  const [tenant] = await manager.query<{ version: number }[]>(
    `SELECT version FROM tenants WHERE id = $1 ${keep ? 'FOR NO KEY UPDATE' : ''}`,
    [tenantId],
  );
  return tenant?.version;
}

/** Makes every proxy's snapshot of the tenant stale. It takes the same lock as `lockTenant`. */
export async function raiseVersion({ manager, tenantId }: TenantTransaction): Promise<void> {
  await manager.query('UPDATE tenants SET version = version + 1 WHERE id = $1', [tenantId]);
}
