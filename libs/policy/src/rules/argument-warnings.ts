import { clip, type JsonObject } from '#libs/base/json';
import { usesOf } from './condition-uses.js';
import { Declared, ELEMENT } from './declared.js';
import type { PolicyTool } from './model.js';
import type { Rule } from './rule.js';
import type { RequireDocument } from './schema.js';

export type ToolWithSchema = PolicyTool & { readonly inputSchema?: JsonObject };

const nameOf = (steps: readonly string[]): string =>
  clip(steps.join('.').replaceAll(`.${ELEMENT}`, ELEMENT));

const undeclared = (name: string): string =>
  `no tool that it selects declares the argument ${name}`;

/** As the CEL library reads one: an offset, or a name that `Intl` knows. */
function isTimeZone(timeZone: string): boolean {
  if (/^[+-]?\d\d:\d\d$/.test(timeZone)) return true;
  try {
    new Intl.DateTimeFormat('en-US', { timeZone });
    return true;
  } catch {
    return false;
  }
}

function ofCondition(text: string, declared: Declared): string[] {
  const { reads, comparisons, timeZones } = usesOf(text);
  return [
    ...reads.filter((steps) => !declared.at(steps)).map((steps) => undeclared(nameOf(steps))),
    ...comparisons.flatMap(({ steps, type }) => {
      const types = declared.at(steps)?.types;
      if (!types || types.size === 0 || types.has(type)) return [];
      const said = clip([...types].join(' or '));
      return `its condition compares ${nameOf(steps)}, which is declared as ${said}, with a ${type}`;
    }),
    ...[...new Set(timeZones)]
      .filter((zone) => !isTimeZone(zone))
      .map((zone) => `its condition names the unknown time zone ${JSON.stringify(clip(zone))}`),
  ];
}

/** What rules expect of a call and can never get, so that they always match or never do. */
export function argumentWarnings(
  rules: readonly Rule[],
  requirements: readonly Rule<RequireDocument>[],
  tools: readonly ToolWithSchema[],
): string[] {
  const bySelection = new Map<string, Declared>();
  const declaredFor = (rule: Rule): Declared => {
    // The arguments of prompts are not pinned.
    const selected = rule.document.prompts
      ? []
      : tools.flatMap((tool, index) => (rule.selects(tool) ? index : []));
    const key = selected.join();
    const declared =
      bySelection.get(key) ?? new Declared(selected.map((index) => tools[index]?.inputSchema));
    bySelection.set(key, declared);
    return declared;
  };
  const of = ({ name }: Rule, faults: string[]): string[] =>
    faults.map((fault) => `rule ${name}: ${fault}`);

  const required = requirements.flatMap((rule) => {
    const declared = declaredFor(rule);
    const missing = rule.document.arguments.keys.filter(([, steps]) => !declared.at(steps));
    return of(
      rule,
      missing.map(([key]) => undeclared(key)),
    );
  });
  const read = rules.flatMap((rule) => {
    const { when } = rule.document;
    return when ? of(rule, ofCondition(when.text, declaredFor(rule))) : [];
  });
  return [...new Set([...required, ...read])];
}
