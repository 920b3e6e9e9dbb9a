import { In, LessThan } from 'typeorm';
import { Approval, type TenantTransaction } from '#libs/database';
import type { ApprovalQuery } from './approvals.schemas.js';

export function approvalSizes(
  { manager, tenantId }: TenantTransaction,
  { status, caller, cursor, limit }: ApprovalQuery,
): Promise<{ id: string; size: number }[]> {
  return manager
    .createQueryBuilder(Approval, 'approval')
    .select(['id', 'octet_length(request) AS size'])
    .where({
      tenantId,
      ...(status && { status }),
      ...(caller && { callerId: caller }),
      ...(cursor && { id: LessThan(cursor) }),
    })
    .orderBy('id', 'DESC')
    .limit(limit + 1)
    .getRawMany();
}

export function loadApprovals(
  { manager, tenantId }: TenantTransaction,
  ids: string[],
): Promise<Approval[]> {
  return manager
    .createQueryBuilder(Approval, 'approval')
    .addSelect('approval.request')
    .where({ tenantId, id: In(ids) })
    .orderBy('approval.id', 'DESC')
    .getMany();
}

export async function lockApproval(
  { manager, tenantId }: TenantTransaction,
  id: string,
): Promise<void> {
  await manager.query('SELECT FROM approvals WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE', [
    tenantId,
    id,
  ]);
}
