import { isDeepStrictEqual } from 'node:util';
import type { Comparison } from '#libs/policy/engine';
import { isObject, type JsonObject } from '#libs/base/json';

const MAX_CHANGES_OF_TERMS = 20;

function unjudgedIn(json: string): JsonObject {
  const { flows, labels, limits, inspect } = JSON.parse(json) as JsonObject;
  const { secrets, unmasked } = isObject(inspect) ? inspect : ({} as JsonObject);
  return {
    flows: flows ?? [],
    labels: labels ?? {},
    limits: limits ?? {},
    'inspect.secrets': secrets ?? 'redact',
    'inspect.unmasked': unmasked ?? [],
  };
}

/** Changes between two documents that no count of a replay can show. */
export function unjudgedChanges(currentJson: string, draftJson: string): string[] {
  const [current, draft] = [unjudgedIn(currentJson), unjudgedIn(draftJson)];
  return Object.keys(current)
    .filter((section) => !isDeepStrictEqual(current[section], draft[section]))
    .map((section) => `the draft changes ${section}, which a replay leaves out`);
}

/** Counts the calls that both policies hold, but for different approvals. */
export class ChangedTerms {
  private readonly counts = new Map<string, number>();

  add({ terms }: Comparison): void {
    if (!terms) return;
    const own = `${terms.draft} in place of ${terms.current}`;
    const fits = this.counts.has(own) || this.counts.size < MAX_CHANGES_OF_TERMS;
    const change = fits ? own : 'other approvals than now';
    this.counts.set(change, (this.counts.get(change) ?? 0) + 1);
  }

  warnings(): string[] {
    return [...this.counts].map(
      ([change, count]) => `calls that are still held, but need ${change}: ${count}`,
    );
  }
}
