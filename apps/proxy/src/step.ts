import { DatabaseUnavailable } from '#libs/database';
import type { Demand } from '#libs/policy';
import { StateUnavailable } from '#libs/platform/state';
import type { Call, Notes, Verdict } from './request.js';
import type { Refusal } from './refusal.js';

/** Ends a request's way through the pipeline. */
export class Stop {
  constructor(readonly because: 'answered' | 'unconfirmed' | 'waited' | 'rejected') {}
}

export const ANSWERED = new Stop('answered');
/** The request must be decided again, on a snapshot that is known to be current. */
export const UNCONFIRMED = new Stop('unconfirmed');

/** The call has waited, or has lost its approval to another, so its checks are out of date. */
export const DECIDE_AGAIN = new Stop('waited');

/** A step returns what it was given with what it has learned, or it stops the request. */
export type Step<In, Out> = (input: In) => Out | Stop | Promise<Out | Stop>;

interface Pipeline<In, Out> {
  readonly run: (input: In) => Promise<Out | Stop>;
  next<Next>(step: Step<Out, Next>): Pipeline<In, Exclude<Next, Stop>>;
}

/** The types make sure that no step comes before one whose findings it needs. */
export function begin<In, Out>(first: Step<In, Out>): Pipeline<In, Exclude<Out, Stop>> {
  return pipelineOf([first as Step<unknown, unknown>]);
}

function pipelineOf<In, Out>(steps: readonly Step<unknown, unknown>[]): Pipeline<In, Out> {
  return {
    async run(input) {
      let value: unknown = input;
      for (const step of steps) {
        value = step(value);
        if (value instanceof Promise) value = await value;
        if (value instanceof Stop) break;
      }
      return value as Out | Stop;
    },
    next: (step) => pipelineOf([...steps, step as Step<unknown, unknown>]),
  };
}

/** `pass` means only that this check has no objection. */
export type Outcome = (Verdict | { readonly decision: 'pass' }) & { readonly notes?: Notes };
export type Check = (call: Call) => Outcome | undefined | Promise<Outcome | undefined>;

/** The first objection that is enforced refuses the call. Those that are only observed go in its record. */
export function objecting(
  objections: readonly (Refusal & { readonly observed: boolean })[],
  notes?: Notes,
): Outcome {
  if (objections.length === 0) return { decision: 'pass', notes };
  const all = {
    ...notes,
    observed: [...objections.filter(({ observed }) => observed), ...(notes?.observed ?? [])],
  };
  const enforced = objections.find(({ observed }) => !observed);
  return enforced
    ? { decision: 'deny', ...enforced, notes: all }
    : { decision: 'pass', notes: all };
}

/** A demand that is only observed goes in the call's record, and asks nobody. */
export function demanding(demands: readonly Demand[]): Notes {
  return {
    demands: demands.filter(({ observed }) => !observed),
    observed: demands
      .filter(({ observed }) => observed)
      .map(({ rule }) => ({
        code: 'approval_pending',
        rule,
        reason: 'a person must approve it first',
      })),
  };
}

export const refused = (call: Call, refusal: Refusal): Call => ({
  ...call,
  verdict: { decision: 'deny', ...refusal },
});

/** A refused call skips the later checks and goes on to be recorded. A check that throws refuses. */
export function check(decide: Check): Step<Call, Call> {
  const failed = (call: Call, error: unknown): Call => refused(call, refusalFor(call, error));
  return (call) => {
    if (call.verdict?.decision === 'deny') return call;
    try {
      const outcome = decide(call);
      if (!(outcome instanceof Promise)) return withOutcome(call, outcome);
      return outcome
        .then((late) => withOutcome(call, late))
        .catch((error: unknown) => failed(call, error));
    } catch (error) {
      return failed(call, error);
    }
  };
}

function withOutcome(call: Call, outcome: Outcome | undefined): Call {
  if (!outcome || (outcome.decision === 'pass' && !outcome.notes)) return call;
  const [before, added] = [call.notes, outcome.notes];
  return {
    ...call,
    verdict: outcome.decision === 'pass' ? call.verdict : outcome,
    notes: {
      threat: added?.threat ?? before?.threat,
      observed: [...(before?.observed ?? []), ...(added?.observed ?? [])],
      demands: [...(before?.demands ?? []), ...(added?.demands ?? [])],
    },
  };
}

export function refusalFor({ services, exchange, callId }: Call, error: unknown): Refusal {
  if (error instanceof StateUnavailable)
    return { code: 'state_unavailable', reason: 'its limits cannot be checked just now' };
  if (error instanceof DatabaseUnavailable)
    return { code: 'audit_unavailable', reason: `${error.reason} just now` };
  services.log.error({ err: error, callId, ...exchange.observation?.logFields }, 'a check failed');
  return { code: 'internal_error', reason: 'a check failed' };
}
