import { DAY, DECISIONS, HOUR, MINUTE, type Bar } from '../facts/timeline.js';
import { legend } from './figures.js';
import type { Sheet } from './sheet.js';
import { PAGE, SMALL, type Style } from './theme.js';
import { counted, dateOf, moment, number } from './words.js';

const PLOT = { left: PAGE.left + 44, width: PAGE.width - 60, height: 130 };
const AXIS: Style = { ...SMALL, size: 7 };
const MOST_LABELS = 7;

/** 1, 2 or 5 times a power of ten, so that at most five of them reach `highest`. */
function gridStep(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, highest / 5)));
  return power * ([1, 2, 5].find((factor) => factor * power * 5 >= highest) ?? 10);
}

function duration(ms: number): string {
  if (ms >= DAY) return counted(ms / DAY, 'day');
  return ms >= HOUR ? counted(ms / HOUR, 'hour') : counted(ms / MINUTE, 'minute');
}

/** Stacked bars of calls by decision, each `step` milliseconds wide. */
export function chart(sheet: Sheet, bars: readonly Bar[], step: number): void {
  sheet.makeRoom(PLOT.height + 56);
  sheet.write(`One bar is ${duration(step)}`, PLOT.left, sheet.y, PLOT.width, {
    ...SMALL,
    align: 'right',
  });
  legend(sheet, PLOT.left, [
    ['Allowed', 'allow'],
    ['Held for approval', 'hold'],
    ['Refused', 'deny'],
  ]);
  const base = sheet.y + PLOT.height + 2;
  const highest = Math.max(1, ...bars.map(({ allow, hold, deny }) => allow + hold + deny));
  const grid = gridStep(highest);
  const top = Math.ceil(highest / grid) * grid;
  const scale = PLOT.height / top;
  for (let value = 0; value <= top; value += grid) {
    const y = base - value * scale;
    sheet.box(PLOT.left, y, PLOT.width, 0.5, value ? 'rule' : 'muted');
    sheet.draw([number(value)], PAGE.left, y - 5, 39, { ...AXIS, align: 'right' });
  }

  const slot = PLOT.width / bars.length;
  const width = Math.min(slot * 0.78, 36);
  const labelEvery = Math.ceil(bars.length / MOST_LABELS);
  for (const [index, bar] of bars.entries()) {
    const middle = PLOT.left + (index + 0.5) * slot;
    let y = base;
    for (const decision of DECISIONS.filter((one) => bar[one] > 0)) {
      // One refusal among thousands of calls still shows.
      const height = Math.max(0.6, bar[decision] * scale);
      y -= height;
      sheet.box(middle - width / 2, y, width, height, decision);
    }
    if (index % labelEvery > 0) continue;
    const label = step < DAY ? [moment(bar.start).slice(-8, -3)] : [];
    sheet.box(middle - 0.25, base, 0.5, 3, 'muted');
    sheet.draw([...label, dateOf(bar.start)], middle, base + 4, 0, { ...AXIS, align: 'centre' });
  }
  sheet.y = base + (step < DAY ? 32 : 22);
}
