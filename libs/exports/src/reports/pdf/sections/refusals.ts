import type { Facts } from '../facts/facts.js';
import type { Ranked } from '../facts/ranking.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell } from '../layout/table.js';
import { counted, number } from '../layout/words.js';
import { chainHeading, rankingTable } from './shared.js';

const MEANINGS = new Map([
  ['tool_not_allowed', 'Not allowed by the policy, or unknown'],
  ['tool_changed', 'The tool changed after it was accepted'],
  ['argument_not_allowed', 'An argument broke a rule'],
  ['masked_value', 'It would have stored a placeholder for a secret'],
  ['schema_mismatch', 'The arguments did not fit the schema'],
  ['threat_detected', 'The threat score was too high'],
  ['flow_not_allowed', 'Not allowed given the caller’s earlier calls'],
  ['rate_limited', 'Over a rate limit'],
  ['approval_denied', 'A person denied it'],
  ['approval_expired', 'Nobody approved it in time'],
  ['caller_suspended', 'The caller was suspended'],
  ['tenant_suspended', 'The tenant was suspended'],
  ['credential_revoked', 'The credential was revoked'],
  ['account_not_linked', 'The caller had no account at the server'],
]);

function reason({ key, label: code }: Ranked<'deny'>): Cell {
  if (!code) return { text: 'Details erased', colour: 'muted' };
  const rule = key.slice(code.length + 1);
  return { text: MEANINGS.get(code) ?? code, note: rule ? `${code}, rule ${rule}` : code };
}

export function refusals(sheet: Sheet, facts: Facts): void {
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
