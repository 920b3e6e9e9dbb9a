import { createHash, hash } from 'node:crypto';
import { MoreThan } from 'typeorm';
import { clip } from '#libs/base/json';
import { Approval, ApprovalVote, type TenantTransaction } from '#libs/database';
import type { PolicyTool } from '#libs/policy';
import type { ApprovalState, State } from '#libs/policy/engine';
import { UNSPENT } from './close.js';
import { makeVisible } from './request.js';

interface Asked {
  readonly method: string;
  readonly serverId: string | undefined;
  readonly name: string;
  readonly digest: string | undefined;
}

/** What makes two calls identical. `fingerprint` is of `[arguments,inputResponses]`, so the order of keys does not count. */
export function bindingOf({ method, serverId, name, digest }: Asked, fingerprint: string): Buffer {
  return createHash('sha256')
    .update(JSON.stringify([method, serverId, name, digest]))
    .update(fingerprint)
    .digest();
}

/** Far cheaper than a binding, so that every call's commit can look for an open approval. */
export const scopeOf = (callerId: string, { server, name }: PolicyTool): Buffer =>
  Buffer.from(hash('sha256', `${callerId}/${server}/${name}`, 'binary'), 'latin1');

async function stateOf(
  { manager, tenantId }: TenantTransaction,
  { id, terms, expiresAt }: Approval,
  status: ApprovalState['status'],
): Promise<ApprovalState> {
  const isOver = status === 'denied' || status === 'expired';
  const votes = isOver ? await manager.findBy(ApprovalVote, { tenantId, approvalId: id }) : [];
  const reason = votes.find(({ vote }) => vote === 'denied')?.reason;
  const deniedBecause = reason ? makeVisible(clip(reason, 500)) : undefined;
  return { id, status, terms, expiresAt, hasVotes: votes.length > 0, deniedBecause };
}

/**
 * The open approval of the identical call. If there is none, and the call `mayAsk`, what asking depends on.
 * With `lock`, a vote waits for the transaction's end, so a denial and the call cannot both win.
 */
export async function findApproval(
  tx: TenantTransaction,
  { callerId, binding }: Pick<Approval, 'callerId' | 'binding'>,
  { lock, mayAsk }: { readonly lock: boolean; readonly mayAsk: boolean },
): Promise<Pick<State, 'approval' | 'openApprovals'> & { open?: Approval }> {
  const { manager, tenantId } = tx;
  const now = new Date();
  const inForce = { tenantId, callerId, open: true, expiresAt: MoreThan(now) };
  const found = await manager.query<unknown[]>(
    `SELECT FROM approvals WHERE tenant_id = $1 AND caller_id = $2 AND binding = $3
     AND open AND expires_at > $4 ${lock ? 'FOR NO KEY UPDATE' : ''}`,
    [tenantId, callerId, binding, now],
  );
  const open = found.length > 0 && (await manager.findOneBy(Approval, { ...inForce, binding }));
  if (open)
    return { open, approval: await stateOf(tx, open, open.status as ApprovalState['status']) };
  if (!mayAsk) return {};

  const openApprovals = await manager.countBy(Approval, { ...inForce, status: UNSPENT });
  const last = await manager.findOne(Approval, {
    where: { tenantId, callerId, binding },
    order: { id: 'DESC' },
  });
  // The worker may not have closed it yet.
  const hasExpired = last && (last.open ? last.status !== 'denied' : last.status === 'expired');
  return { openApprovals, approval: hasExpired ? await stateOf(tx, last, 'expired') : undefined };
}
