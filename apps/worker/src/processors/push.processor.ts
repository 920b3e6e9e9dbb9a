import { Processor } from '@nestjs/bullmq';
import type { Jobs } from '#libs/platform/queue';
import { pushNext } from '#libs/exports/siem';
import { WORKER_OPTIONS } from './job-processor.js';
import { SendingProcessor } from './sending-processor.js';

/** A job mostly waits, but holds a batch meanwhile. A tenant has one for each destination at most. */
const CONCURRENCY = 200;

@Processor('push', { ...WORKER_OPTIONS, concurrency: CONCURRENCY })
export class PushProcessor extends SendingProcessor<'push'> {
  protected sendNext({ tenantId, id }: Jobs['push']): Promise<boolean> {
    return pushNext(this.delivery, tenantId, id);
  }
}
