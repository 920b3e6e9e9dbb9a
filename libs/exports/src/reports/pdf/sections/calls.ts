import { spanOf, type ReportFacts } from '../facts/facts.js';
import { chart } from '../layout/chart.js';
import type { Sheet } from '../layout/sheet.js';
import type { Cell } from '../layout/table.js';
import { counted, number } from '../layout/words.js';
import { chainHeading, identity, rankingTable } from './shared.js';

const COLUMNS = [
  ['allow', 'Allowed'],
  ['hold', 'Held'],
  ['deny', 'Refused'],
] as const;

const tool = ({ key }: { key: string }): Cell => key || { text: 'Details erased', colour: 'muted' };

export function calls(sheet: Sheet, facts: ReportFacts): void {
  const { calls: all, results } = facts.digest;
  chainHeading(sheet, 'Calls', facts);
  if (all.total === 0) return sheet.paragraph('No calls were recorded in this period.');

  chart(sheet, all.timeline.over(spanOf(facts)), all.timeline.step);
  sheet.paragraph(
    `${counted(all.total, 'call')}: ${number(all.count('allow'))} allowed, ${number(all.count('hold'))} held for approval and ${number(all.count('deny'))} refused. Each counts once, under its first decision; section 4 says how the waits ended.`,
  );
  const outcomes = results
    .top(10)
    .map(({ key, total }) => `${number(total)} ${key.replaceAll('_', ' ')}`);
  if (outcomes.length > 0) sheet.paragraph(`Recorded results: ${outcomes.join(', ')}.`);
  if (all.erased > 0)
    sheet.note(
      `The figures include ${counted(all.erased, 'call')} with erased details, by decision and caller id. Among those, a held call counts twice if its wait ended in a decision, since only the details tie its two events together.`,
    );

  sheet.subheading('Callers');
  rankingTable(sheet, all.callers, ['Caller', identity], COLUMNS);
  sheet.subheading('Tools, resources and prompts');
  rankingTable(sheet, all.tools, ['As the caller asked for it', tool], COLUMNS);
}
