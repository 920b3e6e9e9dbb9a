import { foreignRights, holdersOf, missingBackupGrants, type Query } from '#libs/database';
import { failed, ok, type Finding } from './finding.js';

const CHECK = 'privileges';

export async function checkPrivileges(query: Query): Promise<Finding[]> {
  const holders = holdersOf(await foreignRights(query));
  const findings = [
    holders.length === 0
      ? ok(CHECK, "No other role has a right on Gatehouse's objects, but to back them up.")
      : failed(
          CHECK,
          `Other roles have rights on Gatehouse's objects: ${holders.join(', ')}.`,
          'Run "gatehouse migrate", which revokes them.',
        ),
  ];
  if ((await missingBackupGrants(query)).length > 0)
    findings.push(
      failed('backup', 'gatehouse_backup cannot read every table.', 'Run "gatehouse migrate".'),
    );
  return findings;
}
