import { Processor } from '@nestjs/bullmq';
import { Chainer } from '#libs/audit';
import { JobQueue, tenantsOf, type Jobs } from '#libs/platform/queue';
import { WorkerContext } from '../worker-context.js';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

/** Then the tenants with a backlog go to the end of the queue. */
const TURN_MS = 250;

@Processor('chain', WORKER_OPTIONS)
export class ChainProcessor extends JobProcessor<'chain'> {
  private readonly chainer: Chainer;

  constructor(
    context: WorkerContext,
    private readonly jobs: JobQueue,
  ) {
    super(context);
    this.chainer = new Chainer(context, (error) => this.failed(error));
  }

  protected async run(job: Jobs['chain']): Promise<void> {
    const until = performance.now() + TURN_MS;
    let tenantIds = tenantsOf(job);
    while (tenantIds.length > 0 && !this.context.stopping.aborted) {
      if (performance.now() > until)
        return this.jobs.wake('chain', { tenantIds, since: Date.now() });
      tenantIds = await this.chainer.chainNext(tenantIds);
    }
  }
}
