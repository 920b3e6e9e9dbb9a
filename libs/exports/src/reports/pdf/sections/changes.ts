import type { ReportFacts } from '../facts/facts.js';
import { tiles } from '../layout/figures.js';
import type { Sheet } from '../layout/sheet.js';
import { table } from '../layout/table.js';
import { number } from '../layout/words.js';
import { chainHeading, sayIfCut, when, WHEN } from './shared.js';

export function changes(sheet: Sheet, facts: ReportFacts): void {
  const kinds = [...facts.digest.changes];
  chainHeading(sheet, 'Changes', facts);
  if (kinds.every(([, { total }]) => total === 0))
    return sheet.paragraph(
      'No change to policy, tools, keys or access was recorded in this period.',
    );

  tiles(
    sheet,
    kinds.map(([kind, { total }]) => [number(total), kind]),
  );
  for (const [kind, { items, total }] of kinds) {
    if (total === 0) continue;
    sheet.subheading(kind);
    table(
      sheet,
      [WHEN, { title: 'Change' }, { title: 'By', width: 135 }],
      items.map((change) => [
        when(change, facts),
        { text: change.title, note: change.subject },
        change.by,
      ]),
    );
    sayIfCut(sheet, items.length, total);
  }
}
