import { BullModule } from '@nestjs/bullmq';
import { Module, type Type } from '@nestjs/common';
import type { JobName, QueueBackend } from '#libs/platform/queue';
import { QUEUE_BACKEND } from '../worker-context.module.js';
import { ChainProcessor } from './chain.processor.js';
import { CheckpointProcessor } from './checkpoint.processor.js';
import { DeliverProcessor } from './deliver.processor.js';
import { KeyProcessor } from './key.processor.js';
import { NotifyProcessor } from './notify.processor.js';
import { PushProcessor } from './push.processor.js';
import { RecheckProcessor } from './recheck.processor.js';
import { ReportProcessor } from './report.processor.js';
import { TidyProcessor } from './tidy.processor.js';
import { VerifyProcessor } from './verify.processor.js';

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

@Module({
  imports: [
    BullModule.forRootAsync({
      inject: [QUEUE_BACKEND],
      useFactory: (backend: QueueBackend) => backend.options,
    }),
    BullModule.registerQueue(),
  ],
  providers: Object.values(PROCESSORS),
})
export class ProcessorsModule {}
