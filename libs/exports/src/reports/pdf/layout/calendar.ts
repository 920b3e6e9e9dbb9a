import { DAY, type Span } from '../facts/timeline.js';
import { dayOf, type Status } from '../facts/verifications.js';
import { legend } from './figures.js';
import type { Sheet } from './sheet.js';
import { PAGE, SMALL, type Colour, type Style } from './theme.js';

export type DayState = Status | 'missed' | 'partial';

/** The letters say the same as the colours, for grey print. */
const LOOKS: Record<DayState, readonly [label: string, fill: Colour, letter: string, Colour]> = {
  intact: ['Intact', 'good', '', 'white'],
  gap: ['G: gap', 'hold', 'G', 'ink'],
  broken: ['B: broken', 'bad', 'B', 'white'],
  missed: ['×: no verification', 'rule', '×', 'ink'],
  partial: ['Part of a day, without one', 'wash', '', 'ink'],
};
const MOST_MONTHS = 13;
const LEFT = PAGE.left + 49;
const CELL = (PAGE.width - 49) / 31;
const TINY: Style = { ...SMALL, size: 6.5, align: 'centre' };

const monthOf = (time: number): number =>
  new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
const startOf = (month: number): number => Date.UTC(Math.floor(month / 12), month % 12);

/** A row for each month of the span, and a square for each day. */
export function calendar(sheet: Sheet, span: Span, stateOf: (day: number) => DayState): void {
  const last = monthOf(span.to);
  const first = Math.max(monthOf(span.from), last - MOST_MONTHS + 1);
  sheet.makeRoom((last - first + 1) * CELL + 34);
  for (let column = 0; column < 31; column++)
    sheet.draw([String(column + 1)], LEFT + column * CELL, sheet.y, CELL - 2, TINY);
  sheet.y += 11;

  for (let month = first; month <= last; month++, sheet.y += CELL) {
    const name = new Date(startOf(month)).toUTCString().slice(8, 16);
    sheet.draw([name], PAGE.left, sheet.y, 0, SMALL);
    const firstDay = dayOf(startOf(month));
    const lastDay = dayOf(Math.min(startOf(month + 1) - DAY, span.to));
    for (let day = Math.max(firstDay, dayOf(span.from)); day <= lastDay; day++) {
      const [, fill, letter, colour] = LOOKS[stateOf(day)];
      const x = LEFT + (day - firstDay) * CELL;
      sheet.box(x, sheet.y, CELL - 2, CELL - 2, fill);
      sheet.draw([letter], x, sheet.y + 0.5, CELL - 2, { ...TINY, size: 8, bold: true, colour });
    }
  }
  sheet.y += 4;
  legend(
    sheet,
    LEFT,
    Object.values(LOOKS).map(([label, fill]) => [label, fill]),
  );
  if (first > monthOf(span.from))
    sheet.note(`The calendar is cut to the last ${MOST_MONTHS} months. The counts cover them all.`);
}
