import type { EventView } from '#libs/contracts/events';
import { Ranking } from './ranking.js';
import { DECISIONS, Timeline, type Decision } from './timeline.js';
import { nameOf, textOf } from './values.js';

/** Each call counts once, under the first decision about it. */
export class Calls {
  readonly timeline = new Timeline();
  readonly callers = new Ranking<Decision>();
  /** An erased call's tool is the empty key. */
  readonly tools = new Ranking<Decision>();
  /** Labelled with the code and keyed by code and rule, with a space between. */
  readonly refusals = new Ranking<'deny'>();
  readonly afterHold: Record<Decision, number> = { allow: 0, hold: 0, deny: 0 };
  erased = 0;
  alerts = 0;
  observed = 0;

  get total(): number {
    return this.callers.total;
  }

  count(decision: Decision): number {
    return this.callers.counts[decision] ?? 0;
  }

  add(event: EventView): void {
    const decision = DECISIONS.find((known) => known === event.outcome);
    if (!decision) return;
    if (decision === 'deny') {
      const code = textOf(event.code);
      this.refusals.add(`${code} ${textOf(event.rule)}`, 'deny', code);
    }
    if (event.heldMs !== undefined) {
      this.afterHold[decision]++;
      return;
    }
    this.timeline.add(Date.parse(event.time), decision);
    this.callers.add(textOf(event.actor), decision, nameOf(event.caller));
    this.tools.add(event.erased ? '' : textOf(event.tool) || '""', decision);
    if (event.erased) this.erased++;
    if (event.alert) this.alerts++;
    if (decision === 'allow' && event.observed) this.observed++;
  }
}
