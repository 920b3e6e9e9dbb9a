import type { PlannedImport } from './plan.js';

const LABELS: Record<PlannedImport['status'], string> = {
  new: 'register',
  registered: 'registered',
  existing: 'reuse',
  proxied: 'keep',
  disabled: 'keep',
  failed: 'failed',
};

const REASONS: Partial<Record<PlannedImport['status'], string>> = {
  existing: 'It is registered already.',
  proxied: 'It points at Gatehouse already.',
  disabled: 'It is disabled.',
};

export function describeImport({
  entry,
  status,
  server,
  summary,
  reason,
  notes,
}: PlannedImport): string[] {
  const { name, section } = entry;
  const title = [
    name,
    section.project && ` in ${section.project}`,
    server !== undefined && server !== name && ` as ${server}`,
    summary && `: ${summary}`,
  ];
  const details = [reason ?? REASONS[status], ...notes].filter((line) => line !== undefined);
  return [
    `  ${LABELS[status].padEnd(12)}${title.filter(Boolean).join('')}`,
    ...details.map((line) => `${' '.repeat(14)}${line}`),
  ];
}

/** For `--json`. It leaves out the target, which holds the secrets. */
export const viewOf = ({
  entry,
  status,
  server,
  summary,
  reason,
  notes,
}: PlannedImport): object => ({
  name: entry.name,
  project: entry.section.project,
  status,
  server,
  summary,
  reason,
  notes,
});
