import { refusalLabel } from '#libs/contracts/codes';
import type { ReportFacts } from '../facts/facts.js';
import type { Ranked } from '../facts/ranking.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell } from '../layout/table.js';
import { counted, number } from '../layout/words.js';
import { chainHeading, rankingTable } from './shared.js';

function reason({ key, label: code }: Ranked<'deny'>): Cell {
  if (!code) return { text: 'Details erased', colour: 'muted' };
  const rule = key.slice(code.length + 1);
  return { text: refusalLabel(code), note: rule ? `${code}, rule ${rule}` : code };
}

export function refusals(sheet: Sheet, facts: ReportFacts): void {
  const { digest } = facts;
  const { calls } = digest;
  chainHeading(sheet, 'Refusals and alerts', facts);
  if (calls.refusals.total === 0)
    sheet.paragraph('No refusal of a call was recorded in this period.');
  else rankingTable(sheet, calls.refusals, ['Reason', reason], [['deny', 'Calls']]);
  if (calls.afterHold.deny > 0)
    sheet.note(`This includes ${counted(calls.afterHold.deny, 'call')} refused after being held.`);

  const signals = [
    ['Calls that raised a threat alert', calls.alerts],
    ['Calls that ran, but that a rule in observe mode would have stopped or held', calls.observed],
    ['Requests that failed to authenticate', digest.count('auth.failed')],
    ['Requests turned away as a flood', digest.count('request.throttled')],
    ['Requests turned away for another reason', digest.count('request.refused')],
  ] as const;
  table(
    sheet,
    [{ title: 'Other signals' }, { title: 'Count', width: 80, align: 'right' }],
    signals.map(([label, count]) => [label, number(count)]),
  );
  if (digest.erased > 0)
    sheet.note('Alerts and the length of a run of requests are details, so erasure lowers these.');
}
