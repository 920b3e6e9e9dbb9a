import { Injectable } from '@nestjs/common';
import { scanEvents, spanOf, type TimeRange } from '#libs/audit';
import { CALL_EVENTS, type CallEvent } from '#libs/policy/engine';
import { JobQueue } from '#libs/platform/queue';
import type { Actor } from '../access/actor.js';
import { letChainCatchUp } from '../audit/catch-up.js';
import { Problem } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import { TimeSlicer } from './time-slicer.js';

const EVENTS_AT_A_TIME = 1000;
const MAX_SECONDS = 120;
const MAX_RUNNING = 4;
const MAX_RUNNING_PER_TENANT = 2;

export interface Reader {
  readonly actor: Actor;
  readonly isGone: () => boolean;
}

/** Goes through a tenant's recorded calls, two batches at a time, each read in a transaction of its own. */
@Injectable()
export class CallHistory {
  private readonly running = new Set<Reader>();

  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
  ) {}

  /** Runs `work` in one of the few places that this process has for it. */
  async inTurn<T>(reader: Reader, work: () => Promise<T>): Promise<T> {
    const ours = [...this.running].filter(({ actor }) => actor.tenantId === reader.actor.tenantId);
    if (ours.length >= MAX_RUNNING_PER_TENANT || this.running.size >= MAX_RUNNING)
      throw new Problem(
        'limit_reached',
        `Replays and suggestions are limited to ${MAX_RUNNING_PER_TENANT} at a time for a tenant, and ${MAX_RUNNING} in all. Try again shortly.`,
      );
    this.running.add(reader);
    try {
      return await work();
    } finally {
      this.running.delete(reader);
    }
  }

  /** `judge` must change nothing; its results come in batches. */
  async *judged<Result>(
    { actor, isGone }: Reader,
    { from, to }: TimeRange,
    judge: (event: CallEvent) => Result,
  ): AsyncGenerator<Result[]> {
    const slicer = new TimeSlicer(MAX_SECONDS, 'Choose a shorter period with from and to.', isGone);
    await letChainCatchUp(this.store, this.jobs, actor);
    const span = await this.store.read(actor, (tx) => spanOf(tx, { from, to }));
    if (!span) return;

    const filter = { types: Object.keys(CALL_EVENTS), from, to };
    const batchFrom = async (first: number): Promise<CallEvent[]> => {
      const last = Math.min(first + EVENTS_AT_A_TIME - 1, span.last);
      return first > last
        ? []
        : this.store.read(actor, (tx) => scanEvents(tx, filter, [first, last]));
    };
    let batch = await batchFrom(span.first);
    for (let first = span.first; first <= span.last; first += EVENTS_AT_A_TIME) {
      // The database finds the next batch while this one is judged.
      const [next, results] = await Promise.all([
        batchFrom(first + EVENTS_AT_A_TIME),
        slicer.map(batch, judge),
      ]);
      batch = next;
      yield results;
    }
  }
}
