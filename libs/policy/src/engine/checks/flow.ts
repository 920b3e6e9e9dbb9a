import type { FlowMatch, Mark } from '#libs/policy';
import { PASS, type Check } from '../check.js';

interface Prepared {
  readonly rules: readonly FlowMatch[];
  /** What the call leaves behind if it runs. */
  readonly marks: readonly Mark[];
}

/** Marks are read and left under one lock, so two calls that exclude each other cannot both pass. */
export const flow: Check<Prepared> = {
  id: 'flow',
  appliesTo: ['call', 'subscription', 'completion'],
  codes: ['flow_not_allowed'],
  prepare: ({ policy: { flows }, call }) => ({
    rules: flows.rulesFor(call),
    marks: flows.marksOfCalling(call.tool),
  }),
  needs({ rules, marks }) {
    if (rules.some(({ asks }) => asks)) return [{ kind: 'marks' }, { kind: 'approval' }];
    return rules.length + marks.length > 0 ? [{ kind: 'marks' }] : [];
  },
  judge({ rules, marks }, state, { input: { policy, call } }) {
    if (!state.marks) return PASS;
    const { objections, demands } = policy.flows.judge(rules, state.marks, call.now);
    return {
      objections: objections.map((broken) => ({ code: 'flow_not_allowed', ...broken })),
      demands,
      effects: marks.length > 0 ? [{ kind: 'mark', marks }] : [],
    };
  },
};
