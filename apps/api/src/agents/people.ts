import { hasActed } from '#libs/audit';
import { SuspendedPerson } from '#libs/database';
import { Problem } from '../http/problem.js';
import type { Work } from '../store/tenant-store.js';
import type { TokenCallerView } from './agents.schemas.js';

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
