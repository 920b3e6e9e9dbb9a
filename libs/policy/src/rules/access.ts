import type { Scope } from './condition.js';
import type { Rule, Sections } from './rule.js';

export interface Access {
  readonly verdict: 'allowed' | 'conditional' | 'approval' | 'denied';
  readonly rules: string[];
}

const NAMED = 10;

const because = (verdict: Access['verdict'], rules: readonly Rule[]): Access => ({
  verdict,
  rules: [...new Set(rules.map(({ name }) => name))].slice(0, NAMED),
});

/** What stands between a caller and a tool that `permit` does not rule out. */
export function accessOnceVisible(scope: Scope, sections: Sections, observes: boolean): Access {
  const restricting = (rules: readonly Rule[]): { sure: Rule[]; open: Rule[] } => {
    const found = { sure: [] as Rule[], open: [] as Rule[] };
    for (const rule of rules) {
      const match = rule.observes ? 'no' : rule.match(scope);
      if (match !== 'no') found[match === 'depends' ? 'open' : 'sure'].push(rule);
    }
    return found;
  };
  const grants = sections.allow.filter((rule) => rule.match(scope) === 'yes');
  const approve = restricting(sections.approve);
  // These turn on arguments or earlier calls even where they surely apply.
  const limiting = restricting([...sections.require, ...sections.flows]);
  const conditions = [
    ...(grants.length > 0 || observes
      ? []
      : sections.allow.filter((rule) => rule.match(scope) === 'depends')),
    ...restricting(sections.deny).open,
    ...approve.open,
    ...limiting.sure,
    ...limiting.open,
  ];
  if (approve.sure.length > 0) return because('approval', [...approve.sure, ...conditions]);
  return conditions.length > 0 ? because('conditional', conditions) : because('allowed', grants);
}
