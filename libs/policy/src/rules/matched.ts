import type { Scope } from './condition.js';
import type { BrokenRule } from './model.js';
import type { Rule } from './rule.js';
import type { RuleDocument } from './schema.js';

/** A restricting rule that applies to a call. */
export interface Matched<Document extends RuleDocument> {
  readonly rule: Rule<Document>;
  /** It applies only because its condition has no value. */
  readonly conditionFailed: boolean;
}

/** The rules that restrict the call in any of these readings of it. */
export function restricting<Document extends RuleDocument>(
  rules: readonly Rule<Document>[],
  scopes: readonly Scope[],
): Matched<Document>[] {
  return rules.flatMap((rule) => {
    let conditionFailed = false;
    for (const scope of scopes) {
      const match = rule.match(scope);
      if (match === 'failed') conditionFailed = true;
      else if (match !== 'no') return { rule, conditionFailed: false };
    }
    return conditionFailed ? { rule, conditionFailed } : [];
  });
}

export function objectionOf(
  { rule: { name, observes }, conditionFailed }: Matched<RuleDocument>,
  reason: string,
): BrokenRule {
  return {
    rule: name,
    reason,
    observed: observes,
    ...(conditionFailed && { forLog: { rule: name, conditionFailed } }),
  };
}
