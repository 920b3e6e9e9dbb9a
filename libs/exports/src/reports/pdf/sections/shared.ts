import type { Entry } from '../facts/changes.js';
import type { ReportFacts } from '../facts/facts.js';
import type { Ranked, Ranking } from '../facts/ranking.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell, type Column } from '../layout/table.js';
import { counted, moment, number } from '../layout/words.js';

export const WHEN: Column = { title: 'When', width: 96 };
const RANKED = 15;

export function chainHeading(sheet: Sheet, title: string, { verdict }: ReportFacts): void {
  if (verdict.status === 'broken')
    sheet.heading(title, `Not verified from record ${verdict.firstBadSeq} on`, 'bad');
  else sheet.heading(title, 'From the verified chain', 'good');
}

export function when({ seq, time }: Entry, { verdict }: ReportFacts): Cell {
  return seq >= (verdict.firstBadSeq ?? Infinity)
    ? { text: moment(time), note: `record ${seq}, unverified`, colour: 'bad' }
    : { text: moment(time), note: `record ${seq}` };
}

/** A name over its id. The id outlives an erasure. */
export const identity = ({ key, label }: Ranked<string>): Cell =>
  label ? { text: label, note: key } : { text: 'Name erased', note: key, colour: 'muted' };

export function sayIfCut(sheet: Sheet, shown: number, total: number, which = 'latest'): void {
  if (shown < total) sheet.note(`This list is cut to the ${which} ${shown} of ${number(total)}.`);
}

/** The most frequent names, and one row for the rest, so that each column adds up to its total. */
export function rankingTable<Key extends string>(
  sheet: Sheet,
  ranking: Ranking<Key>,
  name: readonly [title: string, cell: (entry: Ranked<Key>) => Cell],
  columns: readonly (readonly [Key, title: string])[],
): void {
  const top = ranking.top(RANKED);
  const withTotal = (values: number[]): string[] =>
    (values.length > 1 ? [...values, values.reduce((a, b) => a + b)] : values).map(number);
  const rows = top.map((entry) => [
    name[1](entry),
    ...withTotal(columns.map(([key]) => entry.counts[key] ?? 0)),
  ]);
  const isCut = ranking.size > top.length;
  if (isCut) {
    const rest = columns.map(([key]) =>
      top.reduce((left, { counts }) => left - (counts[key] ?? 0), ranking.counts[key] ?? 0),
    );
    rows.push([{ text: 'All others', bold: true, colour: 'muted' }, ...withTotal(rest)]);
  }
  const titles = [...columns.map(([, title]) => title), ...(columns.length > 1 ? ['Total'] : [])];
  const numeric = titles.map((title): Column => ({ title, width: 58, align: 'right' }));
  table(sheet, [{ title: name[0] }, ...numeric], rows);

  if (ranking.shortfall > 0)
    sheet.note(
      `This list is cut to the most frequent ${top.length}. There were too many names to count each exactly: a row may lack up to ${counted(ranking.shortfall, 'event')}, which “All others” then includes.`,
    );
  else sayIfCut(sheet, top.length, ranking.size, 'most frequent');
}
