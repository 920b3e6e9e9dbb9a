import type { ReportFacts } from '../facts/facts.js';
import { tiles } from '../layout/figures.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell } from '../layout/table.js';
import { counted, number } from '../layout/words.js';
import { chainHeading, identity, rankingTable, sayIfCut, when, WHEN } from './shared.js';

export function approvals(sheet: Sheet, facts: ReportFacts): void {
  const { digest } = facts;
  const { calls, votes, voters } = digest;
  const steps = [
    [digest.count('approval.requested'), 'Requested'],
    [digest.count('approval.used'), 'Approved and used'],
    [voters.counts.denied ?? 0, 'Denied'],
    [digest.count('approval.expired'), 'Expired'],
    [digest.count('approval.voided'), 'Made void'],
  ] as const;
  chainHeading(sheet, 'Approvals', facts);
  if (steps.every(([count]) => count === 0) && votes.total + calls.count('hold') === 0)
    return sheet.paragraph('No approval was recorded in this period.');

  tiles(
    sheet,
    steps.map(([count, label]) => [number(count), label]),
  );
  sheet.paragraph(
    `${counted(calls.count('hold'), 'call')} waited for a person: ${number(calls.afterHold.allow)} went on to run and ${number(calls.afterHold.deny)} met a refusal. Any others stopped waiting before a decision. Their caller may repeat them, which is a new call under the same approval.`,
  );
  if (votes.total === 0) return sheet.paragraph('Nobody voted in this period.');

  sheet.subheading('Who voted');
  rankingTable(
    sheet,
    voters,
    ['Member', identity],
    [
      ['approved', 'Approved'],
      ['denied', 'Denied'],
    ],
  );
  sheet.subheading('Votes');
  table(
    sheet,
    [WHEN, { title: 'Vote', width: 56 }, { title: 'By, and why' }, { title: 'Call' }],
    votes.items.map((vote): Cell[] => [
      when(vote, facts),
      vote.approved ? { text: 'Approved', colour: 'good' } : { text: 'Denied', colour: 'bad' },
      { text: vote.by, note: vote.reason },
      {
        text: vote.tool,
        note: vote.callerId && `for ${calls.callers.labelOf(vote.callerId) || vote.callerId}`,
      },
    ]),
  );
  sayIfCut(sheet, votes.items.length, votes.total);
}
