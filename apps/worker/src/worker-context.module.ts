import { Global, Inject, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Database, installationReader } from '#libs/database';
import { CONFIG } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import { JobQueue, openBackend, type QueueBackend } from '#libs/platform/queue';
import { loadMetrics } from '#libs/platform/telemetry';
import { METRICS, WorkerContext } from './worker-context.js';

export const QUEUE_BACKEND = Symbol('QueueBackend');

@Global()
@Module({
  providers: [
    WorkerContext,
    {
      provide: METRICS,
      inject: [CONFIG, Database, JobQueue],
      async useFactory(config: Config, database: Database, jobs: JobQueue) {
        const measuring = await loadMetrics(config);
        return measuring && new measuring.WorkerMetrics(installationReader(database), jobs);
      },
    },
    {
      provide: QUEUE_BACKEND,
      inject: [CONFIG, Database, JobQueue],
      useFactory: (config: Config, { pooler }: Database, jobs: JobQueue) =>
        openBackend(config, pooler, jobs.names.length),
    },
  ],
  exports: [WorkerContext, QUEUE_BACKEND],
})
export class WorkerContextModule implements OnApplicationShutdown {
  constructor(@Inject(QUEUE_BACKEND) private readonly backend: QueueBackend) {}

  onApplicationShutdown(): Promise<void> {
    return this.backend.close();
  }
}
