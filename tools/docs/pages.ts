import { readFileSync } from 'node:fs';
import { commandSections } from './commands.js';
import { limitTables, metricTables, variableTables } from './constants.js';
import { eventTables } from './events.js';
import { codeTables, policyTables } from './schemas.js';

const START = '<!-- `npm run docs` writes what follows from the code. -->';
const END = '<!-- The generated part ends here. -->';

/** Each page's path and generator. The text outside the two markers is written by hand. */
export const GENERATED: Record<string, () => string[] | Promise<string[]>> = {
  'docs/reference/codes.md': codeTables,
  'docs/reference/commands.md': commandSections,
  'docs/reference/events.md': eventTables,
  'docs/reference/limits.md': limitTables,
  'docs/reference/metrics.md': metricTables,
  'docs/reference/policy.md': policyTables,
  'docs/reference/variables.md': variableTables,
};

export function withGenerated(page: string, parts: string[]): string {
  const text = readFileSync(page, 'utf8');
  const [start, end] = [text.indexOf(START), text.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`${page} needs ${START} and then ${END}`);
  const body = ['<!-- prettier-ignore-start -->', ...parts, '<!-- prettier-ignore-end -->'];
  return text.slice(0, start) + [START, ...body, text.slice(end)].join('\n\n');
}
