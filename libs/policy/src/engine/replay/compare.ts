import { describeTerms, type Gaps, type Policy } from '#libs/policy';
import type { CheckInput, Recorded } from '../check.js';
import { CHECKS } from '../checks/index.js';
import { threat } from '../checks/threat.js';
import { judge, prepare } from '../decide.js';
import { summaryOf, type Summary } from '../explain.js';
import type { Registry } from '../model.js';
import { asPolicyCall, type LoggedCall } from './recorded-call.js';

export const CHANGES = ['newlyDenied', 'newlyAllowed', 'newlyHeld', 'undetermined'] as const;
export type Change = (typeof CHANGES)[number];

const CHANGE_TO = { deny: 'newlyDenied', allow: 'newlyAllowed', hold: 'newlyHeld' } as const;

export interface Comparison {
  readonly change: Change | undefined;
  /** Each is null if it depends on what was not recorded. */
  readonly current: Summary | null;
  readonly draft: Summary | null;
  /** In words, if both hold the call and ask for different approvals. */
  readonly terms?: { readonly current: string; readonly draft: string };
}

export interface Replay {
  readonly current: Policy;
  readonly currentVersion: number;
  readonly draft: Policy;
  readonly registry: Registry;
}

/** The place of the check that refused the call, or -1. Only one that got past the detectors has findings. */
function refusedAt({ detail: { code, findings } }: LoggedCall): number {
  const from = findings ? CHECKS.indexOf(threat) : 0;
  return CHECKS.findIndex(
    (check, place) => place >= from && check.codes?.some((own) => own === code),
  );
}

/**
 * A check that the call reached counts as it was recorded. One that it never reached, having been
 * refused earlier, is made now: on the recorded arguments and the tool's present definition.
 */
function judgeAgain(
  call: LoggedCall,
  policy: Policy,
  { registry, current }: Replay,
  gaps: Required<Pick<Gaps, 'assume' | 'onAssumed'>>,
): Summary {
  const { detail, subject } = call;
  const { code, reason, findings, observed = [] } = detail;
  const server = registry.servers.get(subject.server);
  const input: CheckInput = {
    kind: 'call',
    policy,
    call: asPolicyCall(call, gaps.assume, gaps.onAssumed),
    host: detail.server === null ? undefined : (server ?? { settings: {} }),
    pin: subject.kind === 'tool' ? server?.tools.get(subject.name) : undefined,
  };
  const assume: Recorded['assume'] = () => (gaps.onAssumed(), gaps.assume);
  const kept = !call.gaps ? 'exact' : call.gaps.cut ? 'cut' : 'redacted';
  const place = refusedAt(call);
  const plan = prepare(input, (check) => {
    if (!check.recall) return check.prepare(input);
    const passed = findings !== undefined || CHECKS.indexOf(check) < place;
    return check.recall(input, {
      passed,
      code,
      reason,
      observed,
      findings,
      arguments: kept,
      assume,
    });
  });
  const summary = summaryOf(judge(input, plan, {}).verdict);

  // The state is gone. So a refusal that came from it stands, unless the policy now asks something else of it.
  const refuser = CHECKS[place];
  if (summary.decision === 'deny' || !refuser?.needs) return summary;
  const asked = refuser.prepare({ ...input, policy: current });
  const isSame = JSON.stringify(plan[place]) === JSON.stringify(asked);
  if (!isSame && assume() === 'best') return summary;
  return { decision: 'deny', code: code as Summary['code'], rule: detail.rule };
}

/** What the gaps leave possible, from the best for the caller to the worst. */
function possible(call: LoggedCall, policy: Policy, replay: Replay): Summary[] {
  let assumed = false as boolean;
  const onAssumed = (): void => void (assumed = true);
  const best = judgeAgain(call, policy, replay, { assume: 'best', onAssumed });
  if (!assumed || best.decision === 'deny') return [best];
  const worst = judgeAgain(call, policy, replay, { assume: 'worst', onAssumed });
  return best.decision === worst.decision ? [worst] : [best, worst];
}

const BY_THE_RULES = /^(tool|prompt|resource|argument)_not_allowed$/;

/** The proxy saw what the log has not kept, so its word settles what its own policy said. */
function asRecorded({ event, detail }: LoggedCall, replay: Replay): Summary | undefined {
  const { code, rule, approval, continues, policyVersion } = detail;
  if (policyVersion !== replay.currentVersion) return undefined;
  if (event.outcome === 'allow' && !approval && !continues)
    return { decision: 'allow', code: null, rule };
  if (event.outcome === 'deny' && BY_THE_RULES.test(code ?? ''))
    return { decision: 'deny', code: code as Summary['code'], rule };
  const held = event.outcome === 'hold' && replay.current.approves(rule);
  return held ? { decision: 'hold', code: 'approval_pending', rule } : undefined;
}

/** Without the rules' names, since a new name changes nothing for approvers. */
function changedTerms(recorded: LoggedCall, replay: Replay): Comparison['terms'] {
  const call = asPolicyCall(recorded, 'worst');
  const termsOf = (policy: Policy): string => {
    const demands = policy.demandsOn(call).filter(({ observed }) => !observed);
    return [...new Set(demands.map(describeTerms))].sort().join(' and ');
  };
  const [current, draft] = [termsOf(replay.current), termsOf(replay.draft)];
  return current === draft ? undefined : { current, draft };
}

/** Judges one recorded call by both policies. Limits and flows count only where they refused it. */
export function compare(recorded: LoggedCall, replay: Replay): Comparison {
  const under = (policy: Policy): Summary[] => possible(recorded, policy, replay);
  const only = ([verdict, another]: Summary[]): Summary | null =>
    another ? null : (verdict ?? null);

  const before = under(replay.current);
  const current = only(before) ?? asRecorded(recorded, replay) ?? null;
  const draft = only(under(replay.draft));
  if (!draft) return { change: 'undetermined', current, draft };

  if (current?.decision === 'hold' && draft.decision === 'hold')
    return { change: undefined, current, draft, terms: changedTerms(recorded, replay) };

  const same = ({ decision }: Summary): boolean => decision === draft.decision;
  if (current)
    return { change: same(current) ? undefined : CHANGE_TO[draft.decision], current, draft };
  // Between allow and deny lies hold.
  const mayBeSame =
    before.some(same) ||
    (draft.decision === 'hold' &&
      replay.current.demandsOn(asPolicyCall(recorded, 'worst')).length > 0);
  return { change: mayBeSame ? 'undetermined' : CHANGE_TO[draft.decision], current, draft };
}
