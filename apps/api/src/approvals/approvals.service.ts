import { Injectable } from '@nestjs/common';
import { castVote, expireDue, VoteRefused } from '#libs/approvals';
import { Approval, type ApprovalVote, type TenantTransaction } from '#libs/database';
import type { Actor } from '../access/actor.js';
import { toPage, type Page } from '../http/paging.js';
import { found, Problem } from '../http/problem.js';
import { rowById } from '../store/rows.js';
import { confirmActor, signatureOf, TenantStore } from '../store/tenant-store.js';
import { approvalViews, voterOf } from './approval-views.js';
import { approvalSizes, loadApprovals, lockApproval } from './approvals.repository.js';
import type { ApprovalQuery, ApprovalView, Ballot } from './approvals.schemas.js';

/** Arguments are shown whole, so a page of large ones ends early. */
const PAGE_BYTES = 8 * 2 ** 20;

@Injectable()
export class ApprovalsService {
  constructor(private readonly store: TenantStore) {}

  async list(actor: Actor, query: ApprovalQuery): Promise<Page<ApprovalView>> {
    await this.store.withKeys(actor, expireDue);
    return this.store.read(actor, async (tx) => {
      const sizes = await approvalSizes(tx, query);
      let room = PAGE_BYTES;
      const fitting = sizes.filter(({ size }, index) => (room -= size) >= 0 || index === 0);
      const limit = Math.min(query.limit, fitting.length);
      const { items, nextCursor } = toPage(sizes, { limit }, ({ id }) => id);
      const ids = items.map(({ id }) => id);
      return { items: await approvalViews(tx, actor, await loadApprovals(tx, ids)), nextCursor };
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
      await lockApproval(tx, row.id);
      await confirmActor(tx, actor);
      const approval = found((await loadApprovals(tx, [row.id]))[0], 'approval');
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

async function viewOf(
  tx: TenantTransaction,
  actor: Actor,
  { id }: Approval,
): Promise<ApprovalView> {
  return found((await approvalViews(tx, actor, await loadApprovals(tx, [id])))[0], 'approval');
}
