import { spanOf, type ReportFacts } from '../facts/facts.js';
import { textOf } from '../facts/values.js';
import { banner, bullets, tiles, type Keyed } from '../layout/figures.js';
import type { Sheet } from '../layout/sheet.js';
import { table } from '../layout/table.js';
import { PAGE, type Colour } from '../layout/theme.js';
import { counted, moment, number } from '../layout/words.js';

function verdictOf({ verdict }: ReportFacts): [title: string, text: string, Colour] {
  const checked = `The whole chain, ${counted(verdict.records, 'record')}, was checked for this report`;
  switch (verdict.status) {
    case 'intact':
      return [
        'The audit chain is intact',
        `${checked}. None was found altered, missing or out of order.`,
        'good',
      ];
    case 'gap':
      return [
        'The audit chain has a recorded gap',
        `${checked}. It is sound, but a restore from backup lost records. What happened in them is in none of these figures. Section 1 names them.`,
        'warning',
      ];
    case 'broken':
      return [
        `The audit chain is broken at record ${verdict.firstBadSeq}`,
        `Verification failed: ${verdict.reason}. That record and all later ones may be false or incomplete. Those in the period are still counted here, so do not rely on these figures until the break is explained.`,
        'bad',
      ];
  }
}

function findingsOf(facts: ReportFacts): Keyed[] {
  const { digest } = facts;
  const { calls, verifications } = digest;
  const missed = verifications.missedDays(spanOf(facts)).size;
  const findings: [count: number, noun: string, rest: string, section: number, Colour][] = [
    [verifications.counts.broken, 'verification', 'found the chain broken', 1, 'bad'],
    [digest.count('audit.intake_rejected'), 'event', 'arrived forged or repeated', 1, 'bad'],
    [missed, 'day', 'passed without a verification', 1, 'warning'],
    [calls.alerts, 'call', 'raised a threat alert', 3, 'warning'],
    [calls.observed, 'call', 'ran only because a rule was in observe mode', 3, 'warning'],
    [digest.count('auth.failed'), 'request', 'failed to authenticate', 3, 'warning'],
    [digest.voters.counts.denied ?? 0, 'request', 'for approval ended in a denial', 4, 'accent'],
    [
      digest.count('tool.changed'),
      'time',
      'a server offered new or changed definitions',
      5,
      'warning',
    ],
    [digest.count('tenant.suspended'), 'time', 'the operator suspended the tenant', 5, 'warning'],
    [digest.count('caller.suspended'), 'time', 'a caller was suspended', 5, 'accent'],
    [digest.erased, 'event', 'had details erased', 1, 'accent'],
  ];
  return findings
    .filter(([count]) => count > 0)
    .map(([count, noun, rest, section, colour]) => [
      `${counted(count, noun)} ${rest} (section ${section}).`,
      colour,
    ]);
}

function scope(sheet: Sheet, { digest, tenant, madeAt, fingerprints }: ReportFacts): void {
  const events = digest.last
    ? `${counted(digest.events, 'event')}, from record ${digest.firstSeq} to record ${digest.last.seq}`
    : 'No events were recorded in this period.';
  const rows = [
    ['Tenant', `${tenant.slug} (${tenant.id})`],
    ['Events', events],
    ['Written', `${moment(madeAt)} UTC`],
    ['Signing key', fingerprints.at(-1) ?? ''],
    [
      'Covers',
      'Tool calls, resource reads and prompts that passed through Gatehouse, and changes made in it. Traffic that reached a server by another way is not here.',
    ],
    [
      'Sources',
      'Sections 1 to 5 come from the audit chain, which was checked as it was read. Section 6, who has access, is present state and is not verified. Each heading says which.',
    ],
    [
      'Limits',
      'This PDF is a summary. It is not signed, and it claims no compliance with any law or standard. For proof, ask for the evidence pack of the same period (section 1).',
    ],
  ] as const;
  sheet.subheading('Scope');
  table(
    sheet,
    [{ width: 72 }, {}],
    rows.map(([text, value]) => [{ text, colour: 'muted' }, value]),
  );
}

export function summary(sheet: Sheet, facts: ReportFacts): void {
  const { tenant, report, madeAt, digest } = facts;
  const { calls } = digest;
  sheet.box(0, 0, PAGE.width + 2 * PAGE.left + 1, 10, 'accent');
  sheet.paragraph('Gatehouse audit report', { size: 12, bold: true, colour: 'accent' });
  const name = textOf(tenant.name);
  const fitsLarge = sheet.lines(name, PAGE.width, { size: 24, bold: true }).length === 1;
  const style = { size: fitsLarge ? 24 : 13, bold: true };
  const lines = sheet.lines(name, PAGE.width, style, 4);
  sheet.y += sheet.draw(lines, PAGE.left, sheet.y, PAGE.width, style) + 6;
  const from = report.fromTime ? moment(report.fromTime) : 'the first record';
  sheet.paragraph(`From ${from} to ${moment(report.toTime ?? madeAt)} UTC`, { size: 11 });
  if (report.toTime && report.toTime > madeAt)
    sheet.note('The period had not ended when this report was written.');
  sheet.y += 8;

  banner(sheet, ...verdictOf(facts));
  const changes = [...digest.changes.values()].reduce((sum, { total }) => sum + total, 0);
  tiles(sheet, [
    [number(calls.total), 'Calls'],
    [number(calls.count('allow')), 'Allowed'],
    [number(calls.count('hold')), 'Held for approval'],
    [number(calls.count('deny')), 'Refused'],
    [number(changes), 'Changes made'],
  ]);
  const findings = findingsOf(facts);
  if (findings.length > 0) {
    sheet.subheading('Worth a look');
    bullets(sheet, findings);
  }
  scope(sheet, facts);
  sheet.newPage();
}
