import type { MemberRole, TenantTransaction } from '#libs/database';
import type { Actor } from '../access/actor.js';
import { Problem } from '../http/problem.js';
import { hasOwnerKey } from './members.repository.js';

/** Otherwise an admin could make itself an owner, or lock the owners out. */
export function requireOwnerToTouch(role: MemberRole | undefined, actor: Actor): void {
  if (role === 'owner' && actor.role !== 'owner') {
    throw new Problem(
      'forbidden',
      "Only an owner can add, change or remove an owner, or an owner's key.",
    );
  }
}

/** Call it after the change: throwing rolls the change back. */
export async function requireOwnerRemains(tx: TenantTransaction): Promise<void> {
  if (!(await hasOwnerKey(tx))) {
    throw new Problem(
      'last_owner',
      'This would leave no owner with a working key that never expires. Add another owner or key first.',
    );
  }
}
