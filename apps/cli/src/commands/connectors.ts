import type { Command } from 'commander';
import { group, lazily, tenantCommand, YES } from './declare.js';

const run = lazily(() => import('../actions/connectors.js'));

export function declareConnectors(program: Command): void {
  const connectors = group(program, 'connectors', 'manage the connectors to private servers', [
    'gatehouse connectors add office',
    'gatehouse connectors show office',
  ]);

  tenantCommand(connectors, 'list', 'list the connectors, and whether they are connected', [
    'gatehouse connectors list',
  ]).action(run('list'));

  tenantCommand(connectors, 'add <name>', 'add a connector, and show its token once', [
    'gatehouse connectors add office',
    'gatehouse connectors add office --json | jq -r .token',
  ]).action(run('add'));

  tenantCommand(connectors, 'show <connector>', "show a connector's instances and servers", [
    'gatehouse connectors show office',
  ]).action(run('showOne'));

  tenantCommand(
    connectors,
    'rotate <connector>',
    'replace its token; the old one works until the overlap ends',
    [
      'gatehouse connectors rotate office --overlap 1d',
      'gatehouse connectors rotate office --overlap 0s --yes   # after a leak',
    ],
  )
    .option('--overlap <duration>', 'from 0s to 90d', '1h')
    .option(...YES)
    .action(run('rotate'));

  tenantCommand(connectors, 'revoke <connector>', 'revoke its tokens, and cut off its instances', [
    'gatehouse connectors revoke office',
  ])
    .option(...YES)
    .action(run('revoke'));

  tenantCommand(connectors, 'remove <connector>', 'remove a connector that no server names', [
    'gatehouse connectors remove office',
  ])
    .option(...YES)
    .action(run('remove'));
}
