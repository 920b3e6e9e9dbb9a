import type { Erasure } from '#libs/audit/evidence';
import { spanOf, type ReportFacts } from '../facts/facts.js';
import { textOf } from '../facts/values.js';
import { calendar } from '../layout/calendar.js';
import type { Sheet } from '../layout/sheet.js';
import { table, type Cell } from '../layout/table.js';
import { counted, number } from '../layout/words.js';
import { chainHeading, sayIfCut, when, WHEN } from './shared.js';

const LISTED = 10;

function keys(sheet: Sheet, { fingerprints, digest: { last } }: ReportFacts): void {
  const rows = [
    ['Signing key now', fingerprints.at(-1)],
    ['First signing key', fingerprints.length > 1 && fingerprints[0]],
    [`Hash of record ${last?.seq}`, last?.hash],
  ] as const;
  table(
    sheet,
    [{ width: 118 }, {}],
    rows.flatMap(([text, value]): Cell[][] => (value ? [[{ text, colour: 'muted' }, value]] : [])),
  );
  sheet.note(
    'To check without trusting Gatehouse, run “gatehouse verify PACK --key FINGERPRINT” on an evidence pack, with a fingerprint that reached you by another way than this report.',
  );
}

function verifications(sheet: Sheet, facts: ReportFacts): void {
  const { counts, daily, days } = facts.digest.verifications;
  const span = spanOf(facts);
  const missed = facts.digest.verifications.missedDays(span);
  const total = counts.intact + counts.gap + counts.broken;
  const runs = total
    ? `The period has ${counted(total, 'verification')}, ${number(daily)} of them marked as daily: ${number(counts.intact)} intact, ${number(counts.gap)} with a gap, ${number(counts.broken)} broken.`
    : 'No verification was recorded in this period.';
  sheet.subheading('Daily verifications');
  sheet.paragraph(missed.size ? `${runs} ${counted(missed.size, 'whole day')} had none.` : runs);
  if (total + missed.size > 0 && span.from <= span.to)
    calendar(sheet, span, (day) => days.get(day) ?? (missed.has(day) ? 'missed' : 'partial'));
}

function gaps(sheet: Sheet, facts: ReportFacts): void {
  sheet.subheading('Gaps');
  if (facts.gaps.length === 0) return sheet.paragraph('The chain records no loss from a restore.');
  const rows = facts.gaps
    .slice(-LISTED)
    .map(({ seq, time, from, to, reason }): Cell[] => [
      when({ seq, time: Date.parse(time) }, facts),
      { text: `${from} to ${to}`, note: counted(to - from + 1, 'record'), colour: 'warning' },
      textOf(reason),
    ]);
  table(sheet, [WHEN, { title: 'Lost records', width: 130 }, { title: 'Reason' }], rows);
  sayIfCut(sheet, rows.length, facts.gaps.length);
  sheet.note(
    'After a restore the chain goes on from where the backup ended, so it uses these numbers again.',
  );
}

function erasures(sheet: Sheet, facts: ReportFacts): void {
  const { digest, currentAccess } = facts;
  sheet.subheading('Erasures');
  if (facts.erasures.length === 0) return sheet.paragraph('The chain records no erasure.');
  sheet.paragraph(
    `${counted(digest.erased, 'event')} of this period had details erased. Such an event keeps its time, type, outcome and actor id, and still verifies. The erasures below are those of the whole chain.`,
  );
  const author = ({ by: { id } }: Erasure): Cell => {
    const member = currentAccess.members.rows.find((row) => row.id === id);
    return { text: id ?? 'Gatehouse', note: member && `now the member ${textOf(member.name)}` };
  };
  // Retention runs daily, and would otherwise push every request out of the list.
  for (const byRetention of [false, true]) {
    const all = facts.erasures.filter(({ cause }) => (cause === 'retention') === byRetention);
    const rows = all
      .slice(byRetention ? -3 : -LISTED)
      .map((erasure) => [
        when({ seq: erasure.seq, time: Date.parse(erasure.time) }, facts),
        textOf(erasure.reason),
        author(erasure),
        number(Number(erasure.count)),
      ]);
    if (rows.length === 0) continue;
    const title = byRetention ? 'Retention’s reason' : 'The request’s reason';
    const details = { title: 'Erased', width: 54, align: 'right' } as const;
    table(sheet, [WHEN, { title }, { title: 'By', width: 172 }, details], rows);
    sayIfCut(sheet, rows.length, all.length);
  }
}

export function integrity(sheet: Sheet, facts: ReportFacts): void {
  chainHeading(sheet, 'Integrity of the log', facts);
  sheet.paragraph(
    'Each record holds the hash of the one before it and a keyed check value, and signed checkpoints are kept outside the database. Verification compares all three, so someone who controls the database, but not the master key, cannot alter history unnoticed. The last 10 seconds or so are not yet under a checkpoint.',
  );
  const rejected = facts.digest.count('audit.intake_rejected');
  if (rejected > 0)
    sheet.paragraph(
      `${counted(rejected, 'event')} arrived forged or repeated, and went into the chain as audit.intake_rejected. An outage can cause a repeat too.`,
    );
  keys(sheet, facts);
  verifications(sheet, facts);
  gaps(sheet, facts);
  erasures(sheet, facts);
}
