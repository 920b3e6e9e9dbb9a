import { once } from 'node:events';
import { parentPort, type MessagePort } from 'node:worker_threads';
import { readConfig, StartupError, type Environment } from '#libs/platform/config';
import { combine, loadMetrics } from '#libs/platform/telemetry';
import { startApi } from '../../api/src/main.js';
import { startWorker } from '../../worker/src/main.js';
import type { ThreadReport } from './control-thread.js';
import { migrateAll } from './migrate.js';

const parent = parentPort as MessagePort;
const report = (message: ThreadReport): void =>
  parent.postMessage(message, Object.values<MessagePort>(message.monitor ?? {}));

try {
  const [environment] = (await once(parent, 'message')) as [Environment];
  const config = readConfig(environment);
  await migrateAll(config.databaseUrl);
  const apps = await Promise.all([startApi(config), startWorker(config)]);
  const measuring = await loadMetrics(config);
  report({ monitor: measuring?.offerMonitor(combine(...apps.map((app) => app.monitor))) });

  await once(parent, 'message');
  await Promise.all(apps.map((app) => app.stop()));
  report({});
} catch (error) {
  // An error loses its class between threads.
  if (!(error instanceof StartupError)) throw error;
  report({ startupError: error.message });
}
