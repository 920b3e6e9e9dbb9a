import { Injectable } from '@nestjs/common';
import { searchEvents } from '#libs/audit';
import { isCall, isResult } from '#libs/contracts/event-types';
import { eventView, type EventView } from '#libs/contracts/events';
import { JobQueue } from '#libs/platform/queue';
import type { Actor } from '../access/actor.js';
import { toPage, type Page } from '../http/paging.js';
import { found } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import type { EventQuery } from './audit.schemas.js';
import { letChainCatchUp } from './catch-up.js';

export interface CallView {
  readonly callId: string;
  readonly outcome?: string;
  readonly call: EventView;
  readonly held: EventView | null;
  readonly approval: {
    readonly id: string;
    readonly status?: string | number;
    readonly events: EventView[];
  } | null;
  readonly result: EventView | null;
}

const OUTCOME_WITHOUT_RESULT: Readonly<Record<string, string>> = {
  allow: 'unknown',
  deny: 'refused',
  hold: 'held',
};

@Injectable()
export class EventsService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
  ) {}

  async search(
    actor: Actor,
    { cursor, limit, order, ...filter }: EventQuery,
  ): Promise<Page<EventView>> {
    // Both are common and they never meet, which the database would learn by reading the whole log.
    if (filter.decision && filter.type && !isCall(filter.type))
      return { items: [], nextCursor: null };
    if (cursor === undefined) await letChainCatchUp(this.store, this.jobs, actor);
    const events = await this.store.read(actor, (tx) =>
      searchEvents(tx, filter, { after: cursor, limit: limit + 1, order }),
    );
    const page = toPage(events, { limit }, ({ seq }) => seq);
    return { ...page, items: page.items.map(eventView) };
  }

  async call(actor: Actor, callId: string): Promise<CallView> {
    await letChainCatchUp(this.store, this.jobs, actor);
    const events = await this.eventsOf(actor, callId);
    const call = found(
      events.findLast(({ decision }) => decision),
      'call',
    );
    const result = events.find(({ type }) => isResult(type)) ?? null;
    return {
      callId,
      outcome: result?.outcome ?? OUTCOME_WITHOUT_RESULT[String(call.decision)],
      call,
      held: events.find(({ decision }) => decision === 'hold') ?? null,
      approval: await this.approvalOf(actor, call),
      result,
    };
  }

  /** From the chain alone, so that all of it is covered by hashes. */
  private async approvalOf(actor: Actor, { approval }: EventView): Promise<CallView['approval']> {
    if (!approval) return null;
    const events = (await this.eventsOf(actor, approval.callId)).filter(
      ({ type, approvalId }) => type.startsWith('approval.') && approvalId === approval.id,
    );
    const last = events.at(-1);
    return { id: approval.id, status: last?.status ?? last?.outcome, events };
  }

  private async eventsOf(actor: Actor, callId: string): Promise<EventView[]> {
    const events = await this.store.read(actor, (tx) =>
      searchEvents(tx, { callId }, { limit: 1000 }),
    );
    return events.map(eventView);
  }
}
