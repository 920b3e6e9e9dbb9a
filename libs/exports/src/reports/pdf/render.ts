import type { ReportFacts } from './facts/facts.js';
import { Sheet } from './layout/sheet.js';
import { access } from './sections/access.js';
import { approvals } from './sections/approvals.js';
import { calls } from './sections/calls.js';
import { changes } from './sections/changes.js';
import { controls } from './sections/controls.js';
import { integrity } from './sections/integrity.js';
import { refusals } from './sections/refusals.js';
import { summary } from './sections/summary.js';

/** The prose refers to these by number, from `integrity` as 1. */
const SECTIONS = [summary, integrity, calls, refusals, approvals, changes, access, controls];

export function render(facts: ReportFacts): Promise<Buffer> {
  const { tenant, report, madeAt } = facts;
  const sheet = new Sheet(`Gatehouse audit report: ${tenant.slug}`, madeAt);
  for (const section of SECTIONS) section(sheet, facts);
  return sheet.finish(`${tenant.slug} · report ${report.id} · times are UTC`);
}
