import { Option, type Command } from 'commander';
import {
  commaList,
  decisionOption,
  each,
  FROM,
  group,
  lazily,
  tenantCommand,
  TO,
  wholeNumber,
  YES,
} from './declare.js';

const run = lazily(() => import('../actions/policy.js'));
const runTrial = lazily(() => import('../actions/policy-trials.js'));

const FILE = ['<file>', 'YAML or JSON, or - for stdin'] as const;
const STRICT = ['--strict', 'exit 1 on a warning too'] as const;

export function declarePolicy(program: Command): void {
  const policy = group(program, 'policy', 'check, try and apply the policy', [
    'gatehouse policy get > policy.yaml',
    'gatehouse policy replay policy.yaml --from 7d',
    'gatehouse policy apply policy.yaml',
  ]);

  tenantCommand(policy, 'get', 'print the policy in force, or an earlier version', [
    'gatehouse policy get > policy.yaml',
    'gatehouse policy get 3',
  ])
    .argument('[version]', 'its number', wholeNumber)
    .action(run('get'));

  tenantCommand(policy, 'check', 'find what would refuse a file, without saving it', [
    'gatehouse policy check policy.yaml',
    'gatehouse policy check policy.yaml --strict',
  ])
    .argument(...FILE)
    .option(...STRICT)
    .action(run('check'));

  tenantCommand(policy, 'test', "run a policy's tests; exits 1 if one fails, or it has none", [
    'gatehouse policy test policy.yaml',
    "gatehouse policy test   # the policy in force, against today's tools",
  ])
    .argument('[file]', FILE[1])
    .option(...STRICT)
    .action(run('test'));

  tenantCommand(policy, 'diff', 'compare a file with the policy in force', [
    'gatehouse policy diff policy.yaml',
  ])
    .argument(...FILE)
    .option('--exit-code', 'exit 1 if they differ')
    .action(run('diff'));

  tenantCommand(policy, 'apply', 'save a file as the policy, unless it is that already', [
    'gatehouse policy apply policy.yaml',
    'gatehouse policy apply policy.yaml --if-version 7 --yes',
  ])
    .argument(...FILE)
    .option('--if-version <number>', 'exit 6 unless this version is in force', wholeNumber)
    .option(...YES)
    .action(run('apply'));

  tenantCommand(policy, 'raise-limit', "raise one tool's rate limit, and keep the rest as it is", [
    'gatehouse policy raise-limit notes/read_note 300/min',
  ])
    .argument('<tool>', 'server/name or server__name')
    .argument('<rate>', 'it replaces the limit with the same window')
    .option(...YES)
    .action(run('raiseLimit'));

  tenantCommand(policy, 'explain', 'decide a call step by step, without making it', [
    `gatehouse policy explain notes/delete_note --role user --args '{"name":"plan"}'`,
    'gatehouse policy explain notes/read_note --agent assistant --policy draft.yaml',
  ])
    .argument('<subject>', 'server/name or server__name, or server/uri for a resource')
    .option('--role <roles>', "the caller's roles, with commas or repeated", commaList)
    .addOption(new Option('--agent <agent>', "an agent's name or a caller's id").conflicts('role'))
    .option('--args <json>', "the call's arguments")
    .addOption(
      new Option('--kind <kind>', 'what is asked for')
        .choices(['tool', 'prompt', 'resource'])
        .default('tool'),
    )
    .option('--email <address>', "the caller's address")
    .option('--claims <json>', "the claims of the caller's token")
    .option('--after <tool>', 'a tool that was just called; it may be repeated', each)
    .option('--at <time>', 'the time that conditions see')
    .option('--policy <file>', 'a draft, in place of the policy in force')
    .addOption(decisionOption('--expect <decision>', 'exit 1 unless it is'))
    .action(runTrial('explain'));

  tenantCommand(policy, 'replay', 'show which recorded calls a file would decide differently', [
    'gatehouse policy replay policy.yaml --from 7d',
  ])
    .argument(...FILE)
    .option(...FROM)
    .option(...TO)
    .option('--exit-code', 'exit 1 if any call changes, or is undetermined')
    .action(runTrial('replay'));

  tenantCommand(policy, 'suggest', 'print the policy, narrowed to the calls that ran', [
    'gatehouse policy suggest --from 30d > suggested.yaml',
  ])
    .option(...FROM)
    .option(...TO)
    .action(runTrial('suggest'));

  tenantCommand(policy, 'history', 'list the versions, or show what one changed', [
    'gatehouse policy history',
    'gatehouse policy history 3',
  ])
    .argument('[version]', 'its number', wholeNumber)
    .action(run('history'));

  tenantCommand(policy, 'rollback', 'save an earlier version as a new one', [
    'gatehouse policy rollback 3',
  ])
    .argument('<version>', 'its number', wholeNumber)
    .option(...YES)
    .action(run('rollback'));
}
