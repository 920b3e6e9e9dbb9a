import type { Finding } from '#libs/detectors';
import { describeTerms, type DatedMark, type Demand } from '#libs/policy';
import type { Denied, DenialCode, Host, Objection, Question } from './model.js';
import { checkPermission } from './permission.js';
import { checkSuspension } from './standing.js';
import { checkThreat } from './threat.js';
import { checkRequirements, checkSchema } from './validity.js';

/** What no policy changes. Each is asked for only if the call gets that far. */
export interface Facts {
  readonly suspended: boolean;
  readonly host: Pick<Host, 'settings'> | undefined;
  /** Without marks, flow rules are left out. */
  readonly marks?: readonly DatedMark[];
  pin(): Denied | undefined;
  spelling(): Denied | undefined;
  placeholder(): Denied | undefined;
  mismatch(): string | undefined;
  findings(): readonly Finding[];
}

export const STEPS = [
  'suspension',
  'permit',
  'pin',
  'spelling',
  'placeholder',
  'schema',
  'require',
  'inspect',
  'flow',
  'approve',
] as const;

export interface Step {
  readonly step: (typeof STEPS)[number];
  readonly outcome: 'pass' | 'deny' | 'hold' | 'observed' | 'skipped';
  readonly code?: DenialCode | 'approval_pending';
  readonly rule?: string;
  readonly reason?: string;
  /** The rule's condition has no value, which counted against the caller. */
  readonly conditionFailed?: true;
}

export interface Decision {
  readonly decision: 'allow' | 'deny' | 'hold';
  readonly code: NonNullable<Step['code']> | null;
  /** As the audit log would name it. */
  readonly rule: string | null;
  /** Up to the one that denies. A step has an entry for each of its objections. */
  readonly steps: readonly Step[];
}

type Entry = Omit<Step, 'step'>;

const objected = ({ observed, code, rule, forLog, reason }: Objection): Entry => ({
  outcome: observed ? 'observed' : 'deny',
  code,
  rule: forLog?.rule ?? rule,
  reason,
  conditionFailed: forLog?.conditionFailed || undefined,
});

const denied = (denial: Denied | undefined): Entry[] =>
  denial ? [objected({ ...denial, observed: false })] : [];

const demanded = (demand: Demand): Entry => ({
  outcome: demand.observed ? 'observed' : 'hold',
  code: 'approval_pending',
  rule: demand.rule,
  reason: `it needs ${describeTerms(demand)}${demand.because ? `; ${demand.because}` : ''}`,
  conditionFailed: demand.conditionFailed,
});

function stepOf(step: Step['step'], entry: Entry): Step {
  const { outcome, code, rule, reason, conditionFailed } = entry;
  if (!conditionFailed) return { step, outcome, code, rule, reason };
  const why = `the condition of ${rule} failed to evaluate, which counts against the caller`;
  return { step, outcome, code, rule, reason: `${reason}; ${why}`, conditionFailed };
}

/** The proxy's checks in the proxy's order, but for its limits. Nothing is run, spent or marked. */
export function decide(question: Question, facts: Facts): Decision {
  const { policy, call } = question;
  let grant: string | undefined;
  let demandsOfFlows: Demand[] = [];

  const checks: Record<Step['step'], () => Entry[]> = {
    suspension: () => denied(checkSuspension(facts)),
    permit() {
      const verdict = checkPermission(question);
      if (verdict.decision === 'deny') return denied(verdict);
      grant = verdict.rule;
      const observed = (verdict.notes.observed ?? []).map((refusal) =>
        objected({ ...refusal, observed: true }),
      );
      return grant === undefined ? observed : [{ outcome: 'pass', rule: grant }, ...observed];
    },
    pin: () => denied(facts.pin()),
    spelling: () => denied(facts.spelling()),
    placeholder: () => denied(facts.placeholder()),
    schema: () => checkSchema(policy, facts.host, facts.mismatch()).map(objected),
    require: () => checkRequirements(policy, call).map(objected),
    inspect() {
      const { objections, threat } = checkThreat(policy, call.tool, facts.findings());
      if (objections.length > 0) return objections.map(objected);
      return [{ outcome: 'pass', reason: `its threat score is ${threat.threatScore}` }];
    },
    flow() {
      if (!facts.marks) return [{ outcome: 'skipped' }];
      const { objections, demands } = policy.flows.judge(
        policy.flows.rulesFor(call),
        facts.marks,
        call.now,
      );
      demandsOfFlows = demands;
      return objections.map((objection) => objected({ ...objection, code: 'flow_not_allowed' }));
    },
    approve: () => [...policy.demandsOn(call), ...demandsOfFlows].map(demanded),
  };

  const steps: Step[] = [];
  for (const step of STEPS) {
    const entries = checks[step]();
    if (entries.length === 0) steps.push({ step, outcome: 'pass' });
    for (const entry of entries) steps.push(stepOf(step, entry));
    for (const { outcome, code = null, rule = null } of entries)
      if (outcome === 'deny' || outcome === 'hold') return { decision: outcome, code, rule, steps };
  }
  return { decision: 'allow', code: null, rule: grant ?? null, steps };
}
