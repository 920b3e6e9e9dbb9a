import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { Agent, AuditLogRow, FlowMark, type TenantTransaction } from '#libs/database';
import type { Actor } from '../access/actor.js';
import type { Reason } from '../agents/agents.schemas.js';
import { found } from '../http/problem.js';
import { pick } from '../http/views.js';
import { TenantStore } from '../store/tenant-store.js';
import { markSchema, FlowView } from './flows.schemas.js';

@Injectable()
export class FlowsService {
  constructor(private readonly store: TenantStore) {}

  get(actor: Actor, callerId: string): Promise<FlowView> {
    return this.store.withKeys(actor, async (tx) => {
      const view = await flowOf(tx, callerId);
      await tx.record('flow.viewed', { callerId });
      return view;
    });
  }

  clear(actor: Actor, callerId: string, { reason }: Reason): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const { marks } = await flowOf(tx, callerId);
      await tx.manager.delete(FlowMark, { tenantId: tx.tenantId, callerId });
      await tx.record('flow.cleared', { callerId, reason, marks });
    });
  }
}

async function flowOf(
  { manager, tenantId }: TenantTransaction,
  callerId: string,
): Promise<FlowView> {
  const rows = await manager.find(FlowMark, {
    where: { tenantId, callerId },
    order: { markedAt: 'DESC' },
  });
  const isKnown =
    rows.length > 0 ||
    (isUuid(callerId) &&
      ((await manager.existsBy(Agent, { tenantId, id: callerId })) ||
        (await manager.existsBy(AuditLogRow, { tenantId, actorId: callerId }))));
  const marks = found(isKnown ? rows : null, 'caller').map((row) => pick(markSchema, row));
  return { labels: marks.filter(({ kind }) => kind === 'label').map(({ name }) => name), marks };
}
