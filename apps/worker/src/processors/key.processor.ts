import { Processor } from '@nestjs/bullmq';
import type { Jobs } from '#libs/platform/queue';
import { advanceKeyRotation } from '#libs/key-rotation';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

@Processor('key', WORKER_OPTIONS)
export class KeyProcessor extends JobProcessor<'key'> {
  protected run({ tenantId, id }: Jobs['key']): Promise<void> {
    return advanceKeyRotation(this.context, tenantId, id);
  }
}
