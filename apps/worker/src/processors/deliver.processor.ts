import { Processor } from '@nestjs/bullmq';
import type { Jobs } from '#libs/platform/queue';
import { deliverNext } from '#libs/exports/webhooks';
import { WORKER_OPTIONS } from './job-processor.js';
import { SendingProcessor } from './sending-processor.js';

/** A job mostly waits, and a tenant has one for each webhook at most: a fiftieth of these. */
const CONCURRENCY = 500;

@Processor('deliver', { ...WORKER_OPTIONS, concurrency: CONCURRENCY })
export class DeliverProcessor extends SendingProcessor<'deliver'> {
  protected sendNext({ tenantId, id }: Jobs['deliver']): Promise<boolean> {
    return deliverNext(this.delivery, tenantId, id);
  }
}
