import type { MemberRole, TenantTransaction } from '#libs/database';
import type { Actor } from '../access/actor.js';
import { Problem } from '../http/problem.js';

/** Otherwise an admin could make itself an owner, or lock the owners out. */
export function requireOwnerToTouch(role: MemberRole | undefined, actor: Actor): void {
  if (role === 'owner' && actor.role !== 'owner') {
    throw new Problem(
      'forbidden',
      "Only an owner can add, change or remove an owner, or an owner's key.",
    );
  }
}

/** Call it after the change: throwing rolls the change back. A key that will expire does not count. */
export async function requireOwnerRemains({ manager, tenantId }: TenantTransaction): Promise<void> {
  const keys = await manager.query<unknown[]>(
    `SELECT FROM api_keys k JOIN members m ON m.tenant_id = k.tenant_id AND m.id = k.member_id
     WHERE k.tenant_id = $1 AND m.role = 'owner' AND k.revoked_at IS NULL AND k.expires_at IS NULL
     LIMIT 1`,
    [tenantId],
  );
  if (keys.length === 0) {
    throw new Problem(
      'last_owner',
      'This would leave no owner with a working key that never expires. Add another owner or key first.',
    );
  }
}
