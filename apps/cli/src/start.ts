import { readConfig, readSettings, required, type Environment } from '#libs/platform/config';
import { startEmbeddedDatabase } from '#libs/database/embedded';
import { createLogger } from '#libs/platform/log';
import { combine, loadMetrics, withMetricsPort } from '#libs/platform/telemetry';
import { banner } from './banner.js';
import { ControlThread } from './control-thread.js';
import { claimDataDir } from './data-dir.js';
import type { Service } from './lifecycle.js';
import { waitForDiskSpace } from './wait-for-disk-space.js';

/** The proxy has the main thread to itself, so that no report or policy upload delays a call. */
export async function startEverything(
  given: Environment,
  signalled: Promise<unknown>,
): Promise<Service> {
  const settings = readSettings(given);
  // With a wrong key, not even the data directory is made.
  if (settings.databaseUrl)
    await (await import('./master-key.js')).vetMasterKey(settings, settings.databaseUrl);
  const log = createLogger('database', settings.logLevel);
  if (!settings.databaseUrl && (await waitForDiskSpace(settings, log, signalled)) === 'stopped')
    return { stop: () => Promise.resolve() };
  await claimDataDir(settings.dataDir);

  // The three slow parts of start-up overlap.
  const control = new ControlThread();
  const [embedded, { startProxy }, { masterKeyVariables }] = await Promise.all([
    settings.databaseUrl ? undefined : startEmbeddedDatabase(settings.dataDir, log),
    import('../../proxy/src/main.js'),
    import('./master-key.js'),
  ]);
  const databaseUrl = required(embedded?.url ?? settings.databaseUrl, 'DATABASE_URL');
  const environment = {
    ...given,
    DATABASE_URL: databaseUrl,
    ...(await masterKeyVariables(settings, databaseUrl)),
  };
  const ports = await control.start(environment);
  const proxy = await startProxy(readConfig(environment));
  const everything = await withMetricsPort(settings, {
    monitor: combine(proxy.monitor, ports && (await loadMetrics(settings))?.remoteMonitor(ports)),
    async stop() {
      await proxy.stop();
      await control.stop();
      await embedded?.stop();
    },
  });
  console.log(banner(settings));
  return { ...everything, failure: control.failure };
}
