import { describeTerms, type Gaps, type Policy } from '#libs/policy';
import { decide, type Decision } from './decide.js';
import type { Registry } from './model.js';
import { asPolicyCall, type RecordedCall } from './recorded-call.js';
import { recordedFacts } from './recorded-facts.js';

export const CHANGES = ['newlyDenied', 'newlyAllowed', 'newlyHeld', 'undetermined'] as const;
export type Change = (typeof CHANGES)[number];

type Verdict = Omit<Decision, 'steps'>;
const CHANGE_TO = { deny: 'newlyDenied', allow: 'newlyAllowed', hold: 'newlyHeld' } as const;

export interface Comparison {
  readonly change: Change | undefined;
  /** Each is null if it depends on what was not recorded. */
  readonly current: Verdict | null;
  readonly draft: Verdict | null;
  /** In words, if both hold the call and ask for different approvals. */
  readonly terms?: { readonly current: string; readonly draft: string };
}

export interface Replay {
  readonly current: Policy;
  readonly currentVersion: number;
  readonly draft: Policy;
  readonly registry: Registry;
}

/** What the gaps leave possible, from the best for the caller to the worst. */
function possible(judge: (assume: Gaps['assume'], onAssumed: () => void) => Verdict): Verdict[] {
  let assumed = false as boolean;
  const best = judge('best', () => (assumed = true));
  if (!assumed || best.decision === 'deny') return [best];
  const worst = judge('worst', () => undefined);
  return best.decision === worst.decision ? [worst] : [best, worst];
}

const BY_THE_RULES = /^(tool|prompt|resource|argument)_not_allowed$/;

/** The proxy saw what the log has not kept, so its word settles what its own policy said. */
function asRecorded({ event, detail }: RecordedCall, replay: Replay): Verdict | undefined {
  const { code, rule, approval, continues, policyVersion } = detail;
  if (policyVersion !== replay.currentVersion) return undefined;
  if (event.outcome === 'allow' && !approval && !continues)
    return { decision: 'allow', code: null, rule };
  if (event.outcome === 'deny' && BY_THE_RULES.test(code ?? ''))
    return { decision: 'deny', code: code as Verdict['code'], rule };
  const held = event.outcome === 'hold' && replay.current.approves(rule);
  return held ? { decision: 'hold', code: 'approval_pending', rule } : undefined;
}

/** Without the rules' names, since a new name changes nothing for approvers. */
function changedTerms(recorded: RecordedCall, replay: Replay): Comparison['terms'] {
  const call = asPolicyCall(recorded, 'worst');
  const termsOf = (policy: Policy): string => {
    const demands = policy.demandsOn(call).filter(({ observed }) => !observed);
    return [...new Set(demands.map(describeTerms))].sort().join(' and ');
  };
  const [current, draft] = [termsOf(replay.current), termsOf(replay.draft)];
  return current === draft ? undefined : { current, draft };
}

/** Judges one recorded call by both policies, without limits and flows. */
export function compare(recorded: RecordedCall, replay: Replay): Comparison {
  const facts = recordedFacts(recorded, replay.registry);
  const exists = recorded.detail.server !== null;
  const under = (policy: Policy): Verdict[] =>
    possible((assume, onAssumed) => {
      const call = asPolicyCall(recorded, assume, onAssumed);
      const { decision, code, rule } = decide({ policy, call, exists }, facts(assume, onAssumed));
      return { decision, code, rule };
    });
  const only = ([verdict, another]: Verdict[]): Verdict | null =>
    another ? null : (verdict ?? null);

  const before = under(replay.current);
  const current = only(before) ?? asRecorded(recorded, replay) ?? null;
  const draft = only(under(replay.draft));
  if (!draft) return { change: 'undetermined', current, draft };

  if (current?.decision === 'hold' && draft.decision === 'hold')
    return { change: undefined, current, draft, terms: changedTerms(recorded, replay) };

  const same = ({ decision }: Verdict): boolean => decision === draft.decision;
  if (current)
    return { change: same(current) ? undefined : CHANGE_TO[draft.decision], current, draft };
  // Between allow and deny lies hold.
  const mayBeSame =
    before.some(same) ||
    (draft.decision === 'hold' &&
      replay.current.demandsOn(asPolicyCall(recorded, 'worst')).length > 0);
  return { change: mayBeSame ? 'undetermined' : CHANGE_TO[draft.decision], current, draft };
}
