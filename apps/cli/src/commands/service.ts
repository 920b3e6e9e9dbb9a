import type { Command } from 'commander';
import type { Config } from '#libs/platform/config';
import type { MonitoredApp } from '#libs/platform/telemetry';
import { tuneEngineFor } from '../engine-flags.js';
import type { Service } from '../lifecycle.js';
import { withExamples } from './declare.js';

const config = (): Promise<typeof import('#libs/platform/config')> =>
  import('#libs/platform/config');
const lifecycle = (): Promise<typeof import('../lifecycle.js')> => import('../lifecycle.js');

const serve = (start: (signalled: Promise<unknown>) => Promise<Service>) => async () =>
  (await lifecycle()).runUntilSignalled(start);

const monitored = async (settings: Config, app: MonitoredApp): Promise<Service> =>
  (await import('#libs/platform/telemetry')).withMetricsPort(settings, app);

/** The commands that read the server's variables. Each loads only its own app. */
export function declareService(program: Command): void {
  const command = (name: string, description: string, ...examples: string[]): Command =>
    withExamples(program.command(name).description(description), examples).hook(
      'preAction',
      async () => (await lifecycle()).warnOfVariables(),
    );

  command(
    'start',
    'run everything on this machine, on the embedded database unless DATABASE_URL is set',
    'gatehouse start',
    'GATEHOUSE_API_PORT=3001 gatehouse start',
  ).action(
    serve(async (signalled) => {
      tuneEngineFor('start');
      return (await import('../start.js')).startEverything(process.env, signalled);
    }),
  );

  command('api', 'run the control plane alone', 'gatehouse migrate && gatehouse api').action(
    serve(async () => {
      const settings = (await config()).readConfig(process.env);
      tuneEngineFor('api');
      const { startApi } = await import('../../../api/src/main.js');
      const api = await monitored(settings, await startApi(settings));
      console.log(`The API is ready at ${settings.apiUrl}, on port ${settings.apiPort}`);
      return api;
    }),
  );

  command('proxy', 'run the proxy alone', 'GATEHOUSE_PROXY_PORT=8081 gatehouse proxy').action(
    serve(async () => {
      const settings = (await config()).readConfig(process.env);
      tuneEngineFor('proxy');
      const { startProxy } = await import('../../../proxy/src/main.js');
      const proxy = await monitored(settings, await startProxy(settings));
      if (!settings.redisUrl)
        console.error(
          'Warning: without REDIS_URL, this proxy shares no limit, session or used token with another, and the API cannot reach its connectors.',
        );
      console.log(`The proxy is ready at ${settings.proxyUrl}, on port ${settings.proxyPort}`);
      return proxy;
    }),
  );

  command('worker', 'run the background jobs alone', 'gatehouse worker').action(
    serve(async () => {
      const settings = (await config()).readConfig(process.env);
      tuneEngineFor('worker');
      const { startWorker } = await import('../../../worker/src/main.js');
      const worker = await monitored(settings, await startWorker(settings));
      console.log('The worker is ready');
      return worker;
    }),
  );

  command(
    'migrate',
    'bring the database at DATABASE_URL up to date',
    'DATABASE_URL=postgres://localhost/gatehouse gatehouse migrate',
  ).action(async () => {
    const { readSettings, required } = await config();
    const { databaseUrl, masterKey } = readSettings(process.env);
    const url = required(databaseUrl, 'DATABASE_URL');
    const applied = await (await import('../migrate.js')).migrateAll(url, masterKey);
    console.log(`The database is up to date (${applied} migrations applied).`);
  });

  command(
    'rotate-master-key',
    "wrap every tenant's keys with a new master key; run it again to resume",
    'gatehouse rotate-master-key',
  ).action(async () => {
    const { rotateMasterKeyOf } = await import('../rotate-master-key.js');
    console.log(await rotateMasterKeyOf((await config()).readSettings(process.env)));
  });

  command(
    'recover',
    'after a restore from backup, record in each chain what was lost',
    'gatehouse recover --dry-run',
    'gatehouse recover --reason "disk failure"',
  )
    .option('--reason <text>', 'it stays in the chain for ever', 'restored from a backup')
    .option('--dry-run', 'only say what was lost')
    .action(async (options: { reason: string; dryRun?: boolean }) => {
      const settings = (await config()).readSettings(process.env);
      await (await import('../recover.js')).recover(settings, options);
    });
}
