import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { nestOptions } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import { createLogger } from '#libs/platform/log';
import { closedOrAbandoned } from '#libs/platform/queue';
import { isRedisDown, requireUsableRedis } from '#libs/platform/redis';
import { monitorOf, type MonitoredApp } from '#libs/platform/telemetry';
import { AppModule } from './app.module.js';
import { WorkerContext } from './worker-context.js';

export async function startWorker(config: Config): Promise<MonitoredApp> {
  const log = createLogger('worker', config.logLevel);
  // The queues wait for a Redis that is down, and would wait for ever for one that is set up wrongly.
  if (config.redisUrl)
    await requireUsableRedis(config.redisUrl).catch((error: Error) => {
      if (!isRedisDown(error)) throw error;
    });
  const app = await NestFactory.createApplicationContext(
    AppModule.forRoot(config, log),
    nestOptions(log),
  );
  const { database, metrics } = app.get(WorkerContext);
  return {
    monitor: metrics && monitorOf(metrics, { database, queues: metrics }),
    async stop() {
      await closedOrAbandoned(app.close());
      // An abandoned shutdown has not reached the database's module.
      await database.close();
    },
  };
}
