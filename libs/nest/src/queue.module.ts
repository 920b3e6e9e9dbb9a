import { Global, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '#libs/database';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { JobQueue } from '#libs/platform/queue';
import { CONFIG, LOG } from './config.module.js';

@Global()
@Module({
  providers: [
    {
      provide: JobQueue,
      // The queues may live in the database, so they wait until it has passed its checks.
      inject: [CONFIG, LOG, Database],
      useFactory: (config: Config, log: Logger, { pooler }: Database) =>
        new JobQueue(config, pooler, log),
    },
  ],
  exports: [JobQueue],
})
export class QueueModule implements OnApplicationShutdown {
  constructor(private readonly jobs: JobQueue) {}

  onApplicationShutdown(): Promise<void> {
    return this.jobs.close();
  }
}
