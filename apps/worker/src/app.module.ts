import { BullModule } from '@nestjs/bullmq';
import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { JobQueue, type JobName, type QueueBackend } from '#libs/platform/queue';
import { ClockWatch } from './clock/clock-watch.js';
import { ChainProcessor } from './processors/chain.processor.js';
import { CheckpointProcessor } from './processors/checkpoint.processor.js';
import { DeliverProcessor } from './processors/deliver.processor.js';
import { KeyProcessor } from './processors/key.processor.js';
import { NotifyProcessor } from './processors/notify.processor.js';
import { PushProcessor } from './processors/push.processor.js';
import { RecheckProcessor } from './processors/recheck.processor.js';
import { ReportProcessor } from './processors/report.processor.js';
import { TidyProcessor } from './processors/tidy.processor.js';
import { VerifyProcessor } from './processors/verify.processor.js';
import { Sweep } from './sweep.js';
import { WorkerContext } from './worker-context.js';

/** A job without a processor does not compile. */
const PROCESSORS: Record<JobName, Type> = {
  chain: ChainProcessor,
  checkpoint: CheckpointProcessor,
  tidy: TidyProcessor,
  verify: VerifyProcessor,
  report: ReportProcessor,
  recheck: RecheckProcessor,
  notify: NotifyProcessor,
  deliver: DeliverProcessor,
  push: PushProcessor,
  key: KeyProcessor,
};

export const WORKER_COUNT = Object.keys(PROCESSORS).length;

@Module({ providers: [...Object.values(PROCESSORS), ClockWatch, Sweep] })
export class WorkerModule {
  static using(context: WorkerContext, backend: QueueBackend, jobs: JobQueue): DynamicModule {
    return {
      module: WorkerModule,
      imports: [BullModule.forRoot(backend.options), BullModule.registerQueue()],
      providers: [
        { provide: WorkerContext, useValue: context },
        { provide: JobQueue, useValue: jobs },
      ],
    };
  }
}
