import 'reflect-metadata';
import { setMaxListeners } from 'node:events';
import { NestFactory } from '@nestjs/core';
import type { Config } from '#libs/platform/config';
import { Database } from '#libs/database';
import { checkMasterKey } from '#libs/keyring';
import { asNestLogger, createLogger } from '#libs/platform/log';
import { closedOrAbandoned, JobQueue, openBackend } from '#libs/platform/queue';
import { loadMetrics, monitorOf, type MonitoredApp } from '#libs/platform/telemetry';
import { WorkerContext } from './worker-context.js';
import { WORKER_COUNT, WorkerModule } from './app.module.js';

export async function startWorker(config: Config): Promise<MonitoredApp> {
  const log = createLogger('worker', config.logLevel);
  const database = await Database.connect(config.databaseUrl, log);
  await checkMasterKey(database, config.masterKey);

  const stopping = new AbortController();
  // Each sweep and each running job listens.
  setMaxListeners(0, stopping.signal);
  const jobs = new JobQueue(config, log);
  const measuring = await loadMetrics(config);
  const metrics = measuring && new measuring.WorkerMetrics(database, jobs);
  const context = new WorkerContext(config, database, log, stopping.signal, metrics);
  const backend = openBackend(config, WORKER_COUNT);
  const app = await NestFactory.createApplicationContext(
    WorkerModule.using(context, backend, jobs),
    {
      logger: asNestLogger(log),
      abortOnError: false,
    },
  );
  return {
    monitor: metrics && monitorOf(metrics, { database, queues: metrics }),
    async stop() {
      stopping.abort();
      await closedOrAbandoned(app.close().finally(() => backend.close()));
      await database.close();
    },
  };
}
