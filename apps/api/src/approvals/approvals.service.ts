import { Injectable } from '@nestjs/common';
import { In, LessThan } from 'typeorm';
import { castVote, expireDue, VoteRefused } from '#libs/approvals';
import { Approval, type ApprovalVote, type TenantTransaction } from '#libs/database';
import type { Actor } from '../access/actor.js';
import { toPage, type Page } from '../http/paging.js';
import { found, Problem } from '../http/problem.js';
import { rowById } from '../store/rows.js';
import { confirmActor, signatureOf, TenantStore } from '../store/tenant-store.js';
import { approvalViews, voterOf } from './approval-views.js';
import type { ApprovalQuery, ApprovalView, Ballot } from './approvals.schemas.js';

/** Arguments are shown whole, so a page of large ones ends early. */
const PAGE_BYTES = 8 * 2 ** 20;

@Injectable()
export class ApprovalsService {
  constructor(private readonly store: TenantStore) {}

  async list(actor: Actor, query: ApprovalQuery): Promise<Page<ApprovalView>> {
    await this.store.withKeys(actor, expireDue);
    return this.store.read(actor, async (tx) => {
      const sizes = await sizesOf(tx, query);
      let room = PAGE_BYTES;
      const fitting = sizes.filter(({ size }, index) => (room -= size) >= 0 || index === 0);
      const limit = Math.min(query.limit, fitting.length);
      const { items: ids, nextCursor } = toPage(
        sizes,
        { limit },
        ({ id }) => id,
        ({ id }) => id,
      );
      return { items: await approvalViews(tx, actor, await load(tx, ids)), nextCursor };
    });
  }

  async get(actor: Actor, id: string): Promise<ApprovalView> {
    await this.store.withKeys(actor, expireDue);
    return this.store.read(actor, async (tx) =>
      viewOf(tx, actor, await rowById(tx, Approval, id, 'approval')),
    );
  }

  vote(
    actor: Actor,
    id: string,
    vote: ApprovalVote['vote'],
    { reason }: Ballot,
  ): Promise<ApprovalView> {
    return this.store.withKeys(actor, async (tx) => {
      const row = await rowById(tx, Approval, id, 'approval');
      await tx.manager.query(
        'SELECT FROM approvals WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE',
        [row.tenantId, row.id],
      );
      await confirmActor(tx, actor);
      const approval = found((await load(tx, [row.id]))[0], 'approval');
      await castVote(tx, approval, await voterOf(tx, actor), {
        vote,
        reason,
        by: signatureOf(actor),
      }).catch((error: unknown) => {
        throw error instanceof VoteRefused ? new Problem(error.code, error.message) : error;
      });
      return viewOf(tx, actor, row);
    });
  }
}

function sizesOf(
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

function load({ manager, tenantId }: TenantTransaction, ids: string[]): Promise<Approval[]> {
  return manager
    .createQueryBuilder(Approval, 'approval')
    .addSelect('approval.request')
    .where({ tenantId, id: In(ids) })
    .orderBy('approval.id', 'DESC')
    .getMany();
}

async function viewOf(
  tx: TenantTransaction,
  actor: Actor,
  { id }: Approval,
): Promise<ApprovalView> {
  return found((await approvalViews(tx, actor, await load(tx, [id])))[0], 'approval');
}
