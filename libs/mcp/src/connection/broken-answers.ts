import type { ServerFailure } from '../failure.js';
import type { PendingReads } from './pending-reads.js';

/** A log line can look like an answer, and the true one then follows it within this time. */
const GRACE_MS = 2000;

interface Requests {
  get(id: string): { abandon(failure: ServerFailure): void } | undefined;
}

/** Fails the request that an unreadable answer was meant for, unless a better answer follows. */
export class BrokenAnswers {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** The requests that an answer with no id may belong to. It is the one that gets no other. */
  private unassigned: { readonly ids: Set<string>; readonly failure: ServerFailure } | undefined;

  constructor(
    private readonly pending: Requests,
    private readonly reading: PendingReads,
  ) {}

  assignTo(id: string, failure: ServerFailure): void {
    const request = this.pending.get(id);
    if (!request || this.timers.has(id)) return;
    const timer = setTimeout(
      () => this.reading.after(() => this.timers.get(id) === timer && request.abandon(failure)),
      GRACE_MS,
    );
    this.timers.set(id, timer);
  }

  assignToOneOf(ids: readonly string[], failure: ServerFailure): void {
    this.unassigned = { ids: new Set(ids.filter((id) => !this.timers.has(id))), failure };
    this.assignIfOneIsLeft();
  }

  answered(id: string): void {
    if (this.unassigned?.ids.delete(id)) this.assignIfOneIsLeft();
  }

  /** For a request that has ended, or has shown progress. */
  clear(id: string): void {
    clearTimeout(this.timers.get(id));
    this.timers.delete(id);
  }

  private assignIfOneIsLeft(): void {
    if (this.unassigned?.ids.size !== 1) return;
    for (const id of this.unassigned.ids) this.assignTo(id, this.unassigned.failure);
    this.unassigned = undefined;
  }
}
