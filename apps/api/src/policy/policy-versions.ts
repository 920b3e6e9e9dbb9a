import { createHash } from 'node:crypto';
import { PolicyVersion, type TenantTransaction } from '#libs/database';
import { Policy, readPolicy } from '#libs/policy';
import type { Work } from '../store/tenant-store.js';

export function currentPolicy({ manager, tenantId }: TenantTransaction): Promise<PolicyVersion> {
  return manager.findOneOrFail(PolicyVersion, { where: { tenantId }, order: { version: 'DESC' } });
}

export const draftOr = (stored: PolicyVersion, draft: string | undefined): Policy =>
  draft === undefined ? Policy.fromJson(stored.document) : readPolicy(draft).policy;

/** The event has the digest of the text, so the chain vouches for what each version said. */
export async function insertPolicy(
  tx: Work,
  policy: Omit<PolicyVersion, 'tenantId' | 'createdAt'>,
  restores?: number,
): Promise<void> {
  await tx.manager.insert(PolicyVersion, {
    ...policy,
    tenantId: tx.tenantId,
    createdAt: new Date(),
  });
  const sha256 = createHash('sha256').update(policy.source).digest('hex');
  await tx.record('policy.updated', { policyVersion: policy.version, sha256, restores });
}
