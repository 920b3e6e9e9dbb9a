import { Option, type Command } from 'commander';
import {
  group,
  HEADER,
  HEADER_FROM,
  lazily,
  limit,
  tenantCommand,
  wholeNumber,
  YES,
} from './declare.js';

const run = lazily(() => import('../actions/siem.js'));

const FORMATS = ['splunk_hec', 'elastic_bulk', 'sentinel', 'ndjson', 'json'];

const withSettings = (command: Command): Command =>
  command
    .addOption(new Option('--format <format>', 'what the receiver speaks').choices(FORMATS))
    .option('--name <text>', 'what to call it')
    .option('--start <seq>', 'the first record to send, or now', (value) =>
      value === 'now' ? value : wholeNumber(value),
    )
    .option('--batch-size <count>', 'the most events in one request', wholeNumber)
    .option(...HEADER)
    .option(...HEADER_FROM)
    .optionsGroup('For Microsoft Sentinel:')
    .option('--token-url <url>', "Entra's token endpoint for your directory")
    .option('--client-id <id>', "the app's id; its secret is asked for or read from stdin");

export function declareSiem(program: Command): void {
  const siem = group(program, 'siem', 'push the audit log to a SIEM', [
    'gatehouse siem add https://splunk.example.com:8088/services/collector/event --format splunk_hec --header Authorization',
    'gatehouse siem list',
  ]);

  tenantCommand(siem, 'list', 'list the destinations, and how far behind each is', [
    'gatehouse siem list',
  ]).action(run('list'));

  withSettings(
    tenantCommand(siem, 'add <url>', 'add a destination', [
      'gatehouse siem add https://search.example.com:9200/gatehouse/_bulk --format elastic_bulk --name search --header Authorization --start 1',
    ]),
  ).action(run('add'));

  tenantCommand(siem, 'show <destination>', 'show a destination, by its name or id', [
    'gatehouse siem show search',
  ]).action(run('showOne'));

  withSettings(
    tenantCommand(siem, 'edit <destination>', 'change a destination, or move its cursor', [
      'gatehouse siem edit search --batch-size 100',
      'gatehouse siem edit sentinel --new-secret < secret.txt',
    ]).option('--url <url>', 'another URL'),
  )
    .option('--new-secret', "replace only the app's secret")
    .action(run('edit'));

  tenantCommand(siem, 'pause <destination>', 'send nothing, and keep the place', [
    'gatehouse siem pause search',
  ]).action(run('pause'));

  tenantCommand(siem, 'resume <destination>', 'go on from where it was paused', [
    'gatehouse siem resume search',
  ]).action(run('resume'));

  tenantCommand(siem, 'rejected <destination>', 'list the events that it has refused so far', [
    'gatehouse siem rejected search',
  ])
    .addOption(limit(100))
    .action(run('rejected'));

  tenantCommand(siem, 'retry <destination>', 'try now, with the rejected events too', [
    'gatehouse siem retry search',
  ]).action(run('retry'));

  tenantCommand(siem, 'dismiss <destination>', 'give up on rejected events', [
    'gatehouse siem dismiss search --up-to 1200',
  ])
    .requiredOption('--up-to <seq>', 'the last record to give up on', wholeNumber)
    .option(...YES)
    .action(run('dismiss'));

  tenantCommand(siem, 'remove <destination>', 'remove a destination', [
    'gatehouse siem remove search',
  ])
    .option(...YES)
    .action(run('remove'));
}
