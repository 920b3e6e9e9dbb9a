import { NIL } from 'uuid';
import type { Database, TenantTransaction } from '../database.js';
import type { Tenant } from '../entities/tenant.js';

export type TenantVersion = Pick<Tenant, 'id' | 'slug' | 'version'>;
type ListedTenant = Pick<
  Tenant,
  'id' | 'slug' | 'name' | 'createdAt' | 'suspendedAt' | 'suspensionReason' | 'quotas'
>;

export const tenantVersions = (
  database: Database,
  slugs: readonly string[],
): Promise<TenantVersion[]> => database.acrossTenants('SELECT * FROM tenant_versions($1)', [slugs]);

/** In the order of their slugs. */
export const listTenants = (
  database: Database,
  { after = '', suspended, limit }: { after?: string; suspended?: boolean; limit?: number } = {},
): Promise<ListedTenant[]> =>
  database.acrossTenants('SELECT * FROM tenants_after($1, $2, $3)', [after, suspended, limit]);

/** Oldest first, a page at a time, for work that must get through any number of them. */
export async function* allTenantIds(database: Database): AsyncGenerator<string> {
  for (let after: string | undefined = NIL; after !== undefined;) {
    const page: { id: string }[] = await database.acrossTenants(
      'SELECT id FROM tenants WHERE id > $1 ORDER BY id LIMIT 500',
      [after],
    );
    yield* page.map(({ id }) => id);
    after = page.at(-1)?.id;
  }
}

/** If it is not, a hold that is being placed waits until this transaction ends. */
export async function isOnLegalHold({ manager, tenantId }: TenantTransaction): Promise<boolean> {
  const free = await manager.query<unknown[]>(
    'SELECT FROM tenants WHERE id = $1 AND legal_hold IS NULL FOR SHARE',
    [tenantId],
  );
  return free.length === 0;
}
