import type { CheckInput, Judgement, Objection } from './check.js';
import { objectionFor } from './checks/approval.js';
import { judge, type Plan, type Verdict } from './decide.js';
import type { Refusal } from './model.js';
import type { State } from './state.js';

export interface ExplainedStep {
  /** The check's id. */
  readonly step: string;
  readonly outcome: 'pass' | 'deny' | 'hold' | 'observed';
  readonly code?: Refusal['code'];
  readonly rule?: string;
  readonly reason?: string;
  /** The rule's condition has no value, which counted against the caller. */
  readonly conditionFailed?: true;
}

/** A verdict as the audit log would have it. */
export interface Summary {
  readonly decision: Verdict['decision'];
  readonly code: Refusal['code'] | null;
  readonly rule: string | null;
}

export interface Explanation extends Summary {
  /** Up to the check that denies. A check has an entry for each of its objections. */
  readonly steps: readonly ExplainedStep[];
}

export function summaryOf(verdict: Verdict): Summary {
  const refusal = verdict.decision === 'allow' ? undefined : verdict;
  const rule = refusal?.forLog?.rule ?? verdict.rule ?? null;
  return { decision: verdict.decision, code: refusal?.code ?? null, rule };
}

function stepFor(step: string, enforced: 'deny' | 'hold', objection: Objection): ExplainedStep {
  const { code, reason, forLog, observed } = objection;
  const rule = forLog?.rule ?? objection.rule;
  const entry = { step, outcome: observed ? 'observed' : enforced, code, rule, reason } as const;
  if (!forLog?.conditionFailed) return entry;
  const why = `the condition of ${rule} failed to evaluate, which counts against the caller`;
  return { ...entry, reason: `${reason}; ${why}`, conditionFailed: true };
}

function stepsFor(step: string, { objections = [], hold, rule, note }: Judgement): ExplainedStep[] {
  const against = [
    ...(hold?.demands ?? []).map((demand) => stepFor(step, 'hold', objectionFor(demand))),
    ...objections.map((objection) => stepFor(step, 'deny', objection)),
  ];
  const passes = rule !== undefined || against.length === 0;
  return passes ? [{ step, outcome: 'pass', rule, reason: note }, ...against] : against;
}

/** The proxy's own decision, with what each check said. Its effects are discarded. */
export function explain(input: CheckInput, plan: Plan, state: State): Explanation {
  const steps: ExplainedStep[] = [];
  const { verdict } = judge(input, plan, state, ({ id }, judgement) =>
    steps.push(...stepsFor(id, judgement)),
  );
  return { ...summaryOf(verdict), steps };
}
