import { SuspendedPerson, type TenantTransaction } from '#libs/database';
import { Problem } from '../http/problem.js';
import type { Work } from '../store/tenant-store.js';
import type { TokenCallerView } from './agents.schemas.js';

/** One statement sees an event in the intake or in the chain, even while a worker moves it. */
async function hasActed({ manager, tenantId }: TenantTransaction, id: string): Promise<boolean> {
  const rows = await manager.query<unknown[]>(
    `SELECT WHERE EXISTS (SELECT FROM audit_log WHERE tenant_id = $1 AND actor_id = $2)
       OR EXISTS (SELECT FROM audit_intake WHERE tenant_id = $1 AND position($3::bytea IN body) > 0)`,
    [tenantId, id, Buffer.from(`"actor":"${id}"`)],
  );
  return rows.length > 0;
}

/** A person who came with a token is known from the audit log alone. */
export async function setPersonSuspended(
  tx: Work,
  id: string,
  suspended: boolean,
  reason: string | undefined,
): Promise<TokenCallerView> {
  const key = { tenantId: tx.tenantId, id };
  const wasSuspended = await tx.manager.existsBy(SuspendedPerson, key);
  if (!wasSuspended && !(await hasActed(tx, id)))
    throw new Problem('not_found', 'There is no such caller.');

  if (!suspended) await tx.manager.delete(SuspendedPerson, key);
  else if (!wasSuspended)
    await tx.manager.insert(SuspendedPerson, { ...key, createdAt: new Date() });
  const person = { id, suspended };
  await tx.record(suspended ? 'caller.suspended' : 'caller.resumed', { person, reason });
  return person;
}
