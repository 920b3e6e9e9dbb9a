import {
  EVENT_TYPES,
  eventView,
  type EventType,
  type EventView,
  type StoredEvent,
} from '#libs/audit';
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

const TYPES = new Map<string, EventType>(EVENT_TYPES.map((type) => [type, type]));
const CALLS = ['tool.call', 'resource.read', 'resource.subscribe', 'prompt.get'];
const RESULTS = ['tool.result', 'resource.result', 'prompt.result'];
const FOLDED = ['auth.failed', 'request.throttled', 'request.refused'];
const LISTED = 15;

/** A forged record must not keep the report from saying that the chain is broken. */
function viewOf(stored: StoredEvent): EventView {
  try {
    return eventView(stored);
  } catch {
    return { seq: stored.seq, time: '', type: '' };
  }
}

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
    const event = viewOf(stored);
    this.events++;
    if (event.erased) this.erased++;
    this.firstSeq ??= event.seq;
    this.last = { seq: event.seq, hash: textOf(event.hash) };

    const type = TYPES.get(event.type);
    if (!type) return;
    const run = FOLDED.includes(type) && Number.isSafeInteger(event.count) ? event.count : 1;
    this.byType.set(type, this.count(type) + Number(run));

    if (CALLS.includes(type)) this.calls.add(event);
    else if (RESULTS.includes(type)) this.results.add(textOf(event.outcome), 'calls');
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
