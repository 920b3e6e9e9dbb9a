import type { Demand } from '#libs/policy';
import type { Check, CheckInput, Judgement, Objection, RequestKind, Threat } from './check.js';
import { voidOpenApprovals } from './checks/approval.js';
import { CHECKS } from './checks/index.js';
import type { Refusal } from './model.js';
import type { Effect, State, StateQuery } from './state.js';

/** What each check has prepared, in their order, up to one that refuses whatever the state. It is plain data. */
export type Plan = readonly unknown[];

export type Verdict =
  | { readonly decision: 'allow'; readonly rule: string | undefined }
  | ({ readonly decision: 'deny' } & Refusal)
  | ({ readonly decision: 'hold'; readonly holdMs: number } & Refusal);

export interface Decision {
  readonly verdict: Verdict;
  /** For a call that does not run, they only open or close its approval. */
  readonly effects: readonly Effect[];
  /** The objections that were not enforced. */
  readonly observed: readonly Objection[];
  readonly threat?: Threat;
}

const byKind: Partial<Record<RequestKind, Check<unknown>[]>> = {};

const checksFor = ({ kind }: CheckInput): Check<unknown>[] =>
  (byKind[kind] ??= CHECKS.filter(({ appliesTo }) => appliesTo.includes(kind)));

const enforcedIn = (judgement: Judgement | undefined): Objection | undefined =>
  judgement?.objections?.find(({ observed }) => !observed);

/** It ends at a refusal, since the time that later checks take would tell a hidden tool from a missing one. */
export function prepare(
  input: CheckInput,
  prepareOne = (check: Check<unknown>): unknown => check.prepare(input),
): Plan {
  const plan: unknown[] = [];
  for (const check of checksFor(input)) {
    const prepared = prepareOne(check);
    plan.push(prepared);
    if (prepared === undefined || check.needs) continue;
    if (enforcedIn(check.judge(prepared, {}, { input, demands: [] }))) break;
  }
  return plan;
}

export function needsOf(input: CheckInput, plan: Plan): StateQuery[] {
  const queries: StateQuery[] = [];
  checksFor(input).forEach((check, place) => {
    if (check.needs && plan[place] !== undefined) queries.push(...check.needs(plan[place]));
  });
  return queries;
}

/** It changes nothing: the effects are the caller's to commit, or to discard. */
export function judge(
  input: CheckInput,
  plan: Plan,
  state: State,
  trace?: (check: Check<unknown>, judgement: Judgement) => void,
): Decision {
  const [effects, observed, demands]: [Effect[], Objection[], Demand[]] = [[], [], []];
  const context = { input, demands };
  let rule: Judgement['rule'], threat: Judgement['threat'], hold: Judgement['hold'];
  let place = 0;
  for (const check of checksFor(input)) {
    if (place === plan.length) throw new Error(`the check ${check.id} was not prepared`);
    const prepared = plan[place++];
    const judgement = prepared === undefined ? undefined : check.judge(prepared, state, context);
    if (!judgement) continue;
    trace?.(check, judgement);
    threat ??= judgement.threat;
    for (const objection of judgement.objections ?? [])
      if (objection.observed) observed.push(objection);

    const refusal = enforcedIn(judgement);
    if (refusal) {
      const closing = check.isTemporary ? [] : voidOpenApprovals(state, refusedAs(refusal));
      return { verdict: { decision: 'deny', ...refusal }, effects: closing, observed, threat };
    }
    rule ??= judgement.rule;
    hold ??= judgement.hold;
    if (judgement.demands) demands.push(...judgement.demands);
    if (judgement.effects) effects.push(...judgement.effects);
  }
  if (!hold) return { verdict: { decision: 'allow', rule }, effects, observed, threat };
  const holdMs = Math.min(...hold.demands.map((demand) => demand.holdMs));
  const verdict = { decision: 'hold', holdMs, ...hold.refusal } as const;
  return { verdict, effects: hold.effects, observed, threat };
}

/** Without the reason, which may quote the arguments. */
function refusedAs({ code, forLog, rule = forLog?.rule }: Refusal): string {
  return `its call was refused as ${code}${rule ? ` by the rule ${rule}` : ''}`;
}

/** For the kinds of request whose checks need no state. */
export const verdictOn = (input: CheckInput): Verdict => judge(input, prepare(input), {}).verdict;
