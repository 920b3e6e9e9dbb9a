import { Processor } from '@nestjs/bullmq';
import { Checkpointer, newVerification } from '#libs/audit';
import { Verification } from '#libs/database';
import { throttledLogger } from '#libs/platform/log';
import { tenantsOf, type Jobs } from '#libs/platform/queue';
import { WorkerContext } from '../worker-context.js';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

@Processor('checkpoint', WORKER_OPTIONS)
export class CheckpointProcessor extends JobProcessor<'checkpoint'> {
  private readonly checkpointer: Checkpointer;

  constructor(context: WorkerContext) {
    super(context);
    this.checkpointer = new Checkpointer(
      context,
      (error) => this.failed(error),
      throttledLogger(
        context.log,
        'the storage lacks a checkpoint that was published; do all workers share it?',
      ),
    );
  }

  protected async run(job: Jobs['checkpoint']): Promise<void> {
    for (const tenantId of await this.checkpointer.keep(tenantsOf(job)))
      await this.verifySoon(tenantId).catch((error: unknown) => this.failed(error));
  }

  /** A rollback is reported as soon as it shows, and not at the next daily verification. */
  private async verifySoon(tenantId: string): Promise<void> {
    await this.context.database.forTenant(tenantId, async ({ manager }) => {
      const latest = await manager.findOne(Verification, {
        where: { tenantId },
        order: { runningMs: 'DESC', id: 'DESC' },
      });
      if (latest?.status !== 'running' && latest?.status !== 'broken')
        await manager.insert(Verification, newVerification(tenantId, {}));
    });
  }
}
