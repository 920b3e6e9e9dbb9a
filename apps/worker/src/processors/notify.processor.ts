import { Processor } from '@nestjs/bullmq';
import { JobQueue, type Jobs } from '#libs/platform/queue';
import { followChain } from '#libs/exports/webhooks';
import { WorkerContext } from '../worker-context.js';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

/** Then other tenants have a turn, and the sweep brings this one back. */
const BATCHES_PER_JOB = 20;

/** Finds what a tenant's webhooks should hear of. It sends nothing, so no receiver can slow it. */
@Processor('notify', WORKER_OPTIONS)
export class NotifyProcessor extends JobProcessor<'notify'> {
  constructor(
    context: WorkerContext,
    private readonly jobs: JobQueue,
  ) {
    super(context);
  }

  protected async run({ tenantId }: Jobs['notify']): Promise<void> {
    const { database, stopping } = this.context;
    for (let batch = 0; batch < BATCHES_PER_JOB && !stopping.aborted; batch++) {
      const { due, more } = await database.forTenant(tenantId, followChain);
      for (const id of due) this.jobs.wake('deliver', { tenantId, id });
      if (!more) return;
    }
  }
}
