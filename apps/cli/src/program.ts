import { createRequire } from 'node:module';
import { Command } from 'commander';
import { declareAccount } from './commands/account.js';
import { declareAgents } from './commands/agents.js';
import { declareApprovals } from './commands/approvals.js';
import { declareAudit } from './commands/audit.js';
import { throwingUsage, withExamples } from './commands/declare.js';
import { declareConnectors } from './commands/connectors.js';
import { declareKeys } from './commands/keys.js';
import { declareMembers } from './commands/members.js';
import { declareOperator } from './commands/operator.js';
import { declarePolicy } from './commands/policy.js';
import { declareReports } from './commands/reports.js';
import { declareScim } from './commands/scim.js';
import { declareServers } from './commands/servers.js';
import { declareService } from './commands/service.js';
import { declareSiem } from './commands/siem.js';
import { declareStandalone } from './commands/standalone.js';
import { declareTenants } from './commands/tenants.js';
import { declareToolsets } from './commands/toolsets.js';
import { declareDoctor } from './doctor/declare.js';
import { declareImport } from './import/declare.js';

// Commands are declared in light files and import their work, so none pays for the others' start-up.
// Even #libs/platform/config is too heavy for this file.
const { version } = createRequire(import.meta.url)('#package') as { version: string };

export const program = new Command('gatehouse')
  .description('A security gateway for the Model Context Protocol.')
  .version(version)
  // Or `policy rollback --version 3` would print this version, and exit with 0.
  .enablePositionalOptions()
  .showHelpAfterError();

program.commandsGroup('Log in:');
declareAccount(program);
declareTenants(program);

program.commandsGroup('Set up a tenant:');
declareServers(program);
declareConnectors(program);
declareToolsets(program);
declareAgents(program);
declareMembers(program);
declareScim(program);
declareKeys(program);
declarePolicy(program);

program.commandsGroup('Oversee calls:');
declareApprovals(program);
declareAudit(program);
declareReports(program);
declareSiem(program);

program.commandsGroup('Run Gatehouse (configured by environment variables):');
declareService(program);
declareDoctor(program);
declareOperator(program);

program.commandsGroup('Move a client behind Gatehouse:');
declareImport(program);

program.commandsGroup('Without a login:');
declareStandalone(program);

program.helpCommand('help [command]', 'show the help of a command, with examples');

withExamples(program, [
  'gatehouse start',
  'gatehouse tenants create acme --email you@example.com',
  'gatehouse servers add notes http://127.0.0.1:4000/mcp',
  'gatehouse agents add assistant --role user',
  'gatehouse audit tail',
]).addHelpText(
  'after',
  `
Exit codes:
  0 done, 1 failed, 2 a recorded gap in the chain, 3 wrong usage, 4 no login or no right,
  5 not found, 6 a conflict, 7 Gatehouse is unavailable`,
);

// Last, so that `verify` and the services keep their own exit codes.
throwingUsage(program);
