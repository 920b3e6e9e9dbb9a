import type { Command } from 'commander';
import { group, lazily, tenantCommand, YES } from './declare.js';

const run = lazily(() => import('../actions/scim.js'));

export function declareScim(program: Command): void {
  const scim = group(program, 'scim', 'let your identity provider manage users and groups', [
    'gatehouse scim tokens add --name entra',
    'gatehouse scim status',
  ]);

  tenantCommand(scim, 'status', 'show the SCIM URL, and when the provider last called', [
    'gatehouse scim status',
  ]).action(run('status'));

  tenantCommand(scim, 'users', 'list the provisioned users', ['gatehouse scim users'])
    .option('--unmatched', 'only those who match nobody who has signed in')
    .action(run('users'));

  tenantCommand(
    scim,
    'unmatched-people',
    'list those who have signed in, and whom no user matches',
    ['gatehouse scim unmatched-people'],
  ).action(run('unmatchedPeople'));

  tenantCommand(scim, 'groups', 'list the provisioned groups, and what each gives', [
    'gatehouse scim groups',
  ]).action(run('groups'));

  const tokens = group(scim, 'tokens', "manage the provider's tokens", [
    'gatehouse scim tokens add --name entra',
  ]);

  tenantCommand(tokens, 'list', 'list the tokens', ['gatehouse scim tokens list']).action(
    run('listTokens'),
  );

  tenantCommand(tokens, 'add', 'make a token, and show it once; only an owner can', [
    'gatehouse scim tokens add --name entra',
  ])
    .option('--name <text>', 'what it is for')
    .action(run('addToken'));

  tenantCommand(tokens, 'revoke <token>', 'revoke a token, by its name or id', [
    'gatehouse scim tokens revoke entra',
  ])
    .option(...YES)
    .action(run('revokeToken'));

  tenantCommand(scim, 'reset', 'revoke every token, and forget the users and groups', [
    'gatehouse scim reset',
  ])
    .option(...YES)
    .action(run('reset'));
}
