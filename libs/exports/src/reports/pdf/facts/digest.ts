import type { StoredEvent } from '#libs/audit';
import {
  isCall,
  isErased,
  isEventType,
  isRejection,
  isResult,
  type EventType,
} from '#libs/contracts/event-types';
import { eventView, type EventView } from '#libs/contracts/events';
import { Calls } from './calls.js';
import { CHANGE_KINDS, changeOf, type Change, type Entry } from './changes.js';
import { Latest } from './latest.js';
import { Ranking } from './ranking.js';
import { nameOf, textOf } from './values.js';
import { Verifications } from './verifications.js';

export interface Vote extends Entry {
  readonly approved: boolean;
  readonly by: string;
  readonly tool: string;
  readonly callerId: string;
  readonly reason: string;
}

const LISTED = 15;

/** What the report says of the period's events. Its size does not depend on their number. */
export class Digest {
  events = 0;
  erased = 0;
  firstSeq: number | undefined;
  last: { readonly seq: number; readonly hash: string } | undefined;
  readonly calls = new Calls();
  readonly results = new Ranking<'calls'>(100);
  readonly verifications = new Verifications();
  readonly voters = new Ranking<'approved' | 'denied'>();
  readonly votes = new Latest<Vote>(LISTED);
  readonly changes = new Map(CHANGE_KINDS.map((kind) => [kind, new Latest<Change>(LISTED)]));
  private readonly byType = new Map<EventType, number>();

  /** An event that stands for a run of refusals counts as all of them. */
  count(type: EventType): number {
    return this.byType.get(type) ?? 0;
  }

  add(stored: StoredEvent): void {
    const event = eventView(stored);
    this.events++;
    if (isErased(event)) this.erased++;
    this.firstSeq ??= event.seq;
    this.last = { seq: event.seq, hash: event.hash };

    const { type } = event;
    if (!isEventType(type)) return;
    const run = isRejection(type) ? (event.count ?? 1) : 1;
    this.byType.set(type, this.count(type) + run);

    if (isCall(type)) this.calls.add(event);
    else if (isResult(type)) this.results.add(textOf(event.outcome), 'calls');
    else if (type === 'audit.verified') this.verifications.add(event);
    else if (type === 'approval.voted') this.addVote(event);
    else {
      const change = changeOf(event);
      if (change) this.changes.get(change.kind)?.add(change);
    }
  }

  private addVote(event: EventView): void {
    const approved = event.outcome === 'approved';
    const [id, name] = [textOf(event.actor), nameOf(event.by)];
    this.voters.add(id, approved ? 'approved' : 'denied', name);
    this.votes.add({
      seq: event.seq,
      time: Date.parse(event.time),
      approved,
      by: name || id,
      tool: event.erased ? 'details erased' : textOf(event.tool),
      callerId: textOf(event.callerId),
      reason: textOf(event.reason),
    });
  }
}
