import { Processor } from '@nestjs/bullmq';
import type { Jobs } from '#libs/platform/queue';
import { tidy } from '#libs/retention';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

@Processor('tidy', WORKER_OPTIONS)
export class TidyProcessor extends JobProcessor<'tidy'> {
  protected run({ tenantId }: Jobs['tidy']): Promise<void> {
    return tidy(this.context, tenantId);
  }
}
