import type { Command } from 'commander';
import { endQuietlyOnClosedPipe } from '../terminal/output.js';
import { throwingUsage, withExamples } from './declare.js';

/** The commands that need neither a login nor the server's variables. */
export function declareStandalone(program: Command): void {
  withExamples(program.command('verify'), [
    'gatehouse verify evidence.zip --key "$FINGERPRINT"',
    'gatehouse verify april.zip --after march.zip --json',
  ])
    .description('check an evidence pack offline: exits 0 if intact, 2 for a recorded gap, else 1')
    .argument('<file>', 'the ZIP file')
    .option(
      '--key <fingerprint>',
      'the key that must have signed it, itself or through a successor',
    )
    .option('--after <file>', 'an earlier pack, which this one must continue')
    .option('--json', 'print the verdict as JSON')
    .hook('preAction', endQuietlyOnClosedPipe)
    .action(async (file: string, options: { key?: string; after?: string; json?: boolean }) => {
      process.exitCode = await (await import('../verify.js')).verify(file, options);
    });

  withExamples(program.command('connect'), [
    'GATEHOUSE_API_KEY="$AGENT_KEY" gatehouse connect "$PROXY_URL"',
  ])
    .description('bridge a client that only speaks stdio to a proxy URL, with GATEHOUSE_API_KEY')
    .argument('<url>', "the tenant's proxy URL, or one server's")
    .action(async (url: string) => {
      await (await import('../connect/bridge.js')).connect(url);
      process.exit(0);
    });

  withExamples(throwingUsage(program.command('connector')), [
    'GATEHOUSE_CONNECTOR_TOKEN="$TOKEN" gatehouse connector "$PROXY_URL" --allow http://10.0.0.5:4000',
  ])
    .description('let Gatehouse reach servers on this network, with GATEHOUSE_CONNECTOR_TOKEN')
    .usage('[options] <url>')
    // Optional only to the parser, which gives a URL that follows --allow to that option.
    .argument('[url]', "the tenant's proxy URL")
    .option('--allow <origin...>', 'the only origins that it connects to; at least one')
    .action(async (url: string | undefined, { allow = [] }: { allow?: string[] }) => {
      await (await import('../connector/run.js')).runConnector(url, allow);
      process.exit(0);
    });
}
