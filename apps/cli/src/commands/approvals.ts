import { Option, type Command } from 'commander';
import { group, lazily, limit, REASON, tenantCommand, YES } from './declare.js';

const run = lazily(() => import('../actions/approvals.js'));

export function declareApprovals(program: Command): void {
  const approvals = group(program, 'approvals', 'decide on calls that wait for a person', [
    'gatehouse approvals list',
    'gatehouse approvals approve "$ID" --reason "checked with finance"',
  ]);

  tenantCommand(approvals, 'list', 'list approvals, newest first', [
    'gatehouse approvals list',
    'gatehouse approvals list --status all --caller assistant',
  ])
    .addOption(
      new Option('--status <status>', 'which ones')
        .choices(['pending', 'approved', 'denied', 'used', 'expired', 'void', 'all'])
        .default('pending'),
    )
    .option('--caller <agent>', "an agent's name, a person's address, or a caller's id")
    .addOption(limit(100))
    .action(run('list'));

  tenantCommand(approvals, 'show <id>', 'show a held call, with its arguments and votes', [
    'gatehouse approvals show "$ID"',
  ]).action(run('describe'));

  tenantCommand(approvals, 'approve <id>', 'show a held call, and vote to run it', [
    'gatehouse approvals approve "$ID" --reason "checked with finance"',
  ])
    .option(...REASON)
    .option(...YES)
    .action(run('approve'));

  tenantCommand(approvals, 'deny <id>', 'deny a call that has not run, even an approved one', [
    'gatehouse approvals deny "$ID" --reason "not this customer"',
  ])
    .option('--reason <text>', 'why, for the caller and the audit log')
    .option(...YES)
    .action(run('deny'));
}
