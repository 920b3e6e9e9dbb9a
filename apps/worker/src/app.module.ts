import { Module, type DynamicModule, type OnModuleDestroy } from '@nestjs/common';
import { ConfigModule, DatabaseModule, QueueModule, StorageModule } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { ClockModule } from './clock/clock.module.js';
import { ProcessorsModule } from './processors/processors.module.js';
import { SweepModule } from './sweep/sweep.module.js';
import { WorkerContext } from './worker-context.js';
import { WorkerContextModule } from './worker-context.module.js';

@Module({
  imports: [
    // Global modules shut down in reverse order: BullMQ's workers first, and the database last.
    DatabaseModule,
    QueueModule,
    StorageModule,
    WorkerContextModule,
    ProcessorsModule,
    ClockModule,
    SweepModule,
  ],
})
export class AppModule implements OnModuleDestroy {
  constructor(private readonly context: WorkerContext) {}

  static forRoot(config: Config, log: Logger): DynamicModule {
    return { module: AppModule, imports: [ConfigModule.forRoot(config, log)] };
  }

  /** The root's hook runs first. The other modules then wait for their loops and jobs to end. */
  onModuleDestroy(): void {
    this.context.stop();
  }
}
