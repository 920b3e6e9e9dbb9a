import type { Command } from 'commander';
import { decisionOption, FROM, group, lazily, limit, tenantCommand, TO } from './declare.js';

const run = lazily(() => import('../actions/audit.js'));

const filtered = (command: Command): Command =>
  command
    .option('--type <type>', 'an event type, such as tool.call or policy.updated')
    .option('--caller <name>', "an agent's name, a member's or a person's address, or an id")
    .option('--tool <server/tool>', 'or server__tool; exactly, without wildcards')
    .addOption(decisionOption('--decision <decision>', 'only calls that were'))
    .option('--session <id>', 'an MCP session');

export function declareAudit(program: Command): void {
  const audit = group(program, 'audit', 'search, follow and verify the audit log', [
    'gatehouse audit search --decision refused --from 24h',
    'gatehouse audit tail',
  ]);

  filtered(
    tenantCommand(audit, 'search', 'list events, newest first', [
      'gatehouse audit search --decision refused --from 24h',
      'gatehouse audit search --caller assistant --from 2026-03-01 --to 2026-03-31 --json',
    ]),
  )
    .option(...FROM)
    .option(...TO)
    .addOption(limit(50))
    .option('--oldest-first', 'begin at the start of the period')
    .action(run('search'));

  filtered(
    tenantCommand(audit, 'tail', 'show the latest events, and then new ones until interrupted', [
      'gatehouse audit tail --decision refused',
      'gatehouse audit tail -n 0 --json | jq .tool   # one event a line',
    ]),
  )
    .addOption(limit(10))
    .action(run('tail'));

  tenantCommand(audit, 'show <call-id>', 'show a call: why it was decided so, and how it ended', [
    'gatehouse audit show "$CALL_ID"',
  ]).action(run('describe'));

  tenantCommand(
    audit,
    'verify',
    'verify the chain: exits 0 if intact, 2 for a recorded gap, 1 if broken',
    ['gatehouse audit verify'],
  ).action(run('verify'));
}
