import type { TenantTransaction } from '#libs/database';

/** A key that will expire does not count. */
export async function hasOwnerKey(
  { manager, tenantId }: TenantTransaction,
  besides: readonly string[] = [],
): Promise<boolean> {
  const keys = await manager.query<unknown[]>(
    `SELECT FROM api_keys k JOIN members m ON m.tenant_id = k.tenant_id AND m.id = k.member_id
     WHERE k.tenant_id = $1 AND m.role = 'owner' AND k.revoked_at IS NULL AND k.expires_at IS NULL
       AND m.id <> ALL($2) LIMIT 1`,
    [tenantId, besides],
  );
  return keys.length > 0;
}
