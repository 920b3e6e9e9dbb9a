import { Injectable } from '@nestjs/common';
import { ErasureRequest, Member, Tenant, type TenantTransaction } from '#libs/database';
import { isPersonId } from '#libs/auth/identity';
import { JobQueue } from '#libs/platform/queue';
import { sealRequest } from '#libs/retention';
import type { Actor } from '../access/actor.js';
import { listRows, NEWEST_FIRST, type ById, type Page } from '../http/paging.js';
import { invalidField, Problem } from '../http/problem.js';
import { requireRoomForJob } from '../store/quota.js';
import { newRow, rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { erasureView, ErasureView, RequestErasure, Retention } from './retention.schemas.js';

async function retentionOf({ manager, tenantId }: TenantTransaction): Promise<Retention> {
  const { retentionDays: days, legalHold } = await manager.findOneByOrFail(Tenant, {
    id: tenantId,
  });
  return { days, legalHold };
}

export async function requireNoHold(tx: TenantTransaction): Promise<void> {
  if ((await retentionOf(tx)).legalHold !== null)
    throw new Problem('legal_hold', 'Nothing is erased or deleted during a legal hold.');
}

@Injectable()
export class RetentionService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
  ) {}

  get(actor: Actor): Promise<Retention> {
    return this.store.read(actor, retentionOf);
  }

  edit(actor: Actor, body: Partial<Retention>): Promise<Retention> {
    return this.store.change(actor, async (tx) => {
      const before = await retentionOf(tx);
      const { days = before.days, legalHold = before.legalHold } = body;
      if (before.legalHold !== null && legalHold === null && actor.role !== 'owner')
        throw new Problem('forbidden', 'Only an owner can lift a legal hold.');
      await tx.manager.update(Tenant, { id: tx.tenantId }, { retentionDays: days, legalHold });
      await tx.record('retention.updated', { days, legalHold, before });
      return { days, legalHold };
    });
  }

  async erase(actor: Actor, { email, caller, reason }: RequestErasure): Promise<ErasureView> {
    const request = await this.store.change(actor, async (tx) => {
      const { manager, tenantId } = tx;
      await requireNoHold(tx);
      await requireRoomForJob(tx, ErasureRequest, 'erasures');
      // Any other id, such as a call's or a key's, would pick events that are about nobody.
      if (caller && !isPersonId(caller))
        throw invalidField('caller', "is not a person's id; name a former member by email");
      const ofCaller = caller ? [{ id: caller }, { personId: caller }] : [];
      const where = [{ email: email ?? '' }, ...ofCaller].map((which) => ({ ...which, tenantId }));
      if (await manager.existsBy(Member, where))
        throw new Problem('conflict', 'This person is still a member. Offboard them first.');

      const key = newRow(tx);
      const sealedRequest = sealRequest(tx.keyring, key.id, {
        email,
        ids: caller ? [caller] : [],
        by: actor.id,
        reason,
      });
      const row: ErasureRequest = {
        ...key,
        requestedBy: actor.id,
        reason,
        sealedRequest,
        status: 'running',
        erased: 0,
        finishedAt: null,
      };
      await manager.insert(ErasureRequest, row);
      await tx.record('erasure.requested', { erasureId: row.id, reason });
      return row;
    });
    this.jobs.wake('tidy', { tenantId: actor.tenantId });
    return erasureView(request);
  }

  listErasures(actor: Actor, query: ById): Promise<Page<ErasureView>> {
    return this.store.read(actor, (tx) =>
      listRows(tx, ErasureRequest, query, erasureView, NEWEST_FIRST),
    );
  }

  async getErasure(actor: Actor, id: string): Promise<ErasureView> {
    return erasureView(
      await this.store.read(actor, (tx) => rowById(tx, ErasureRequest, id, 'erasure')),
    );
  }
}
