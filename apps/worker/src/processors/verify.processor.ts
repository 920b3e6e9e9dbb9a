import { Processor } from '@nestjs/bullmq';
import { ChainWalk, triggerOf, type ChainVerdict } from '#libs/audit';
import { Verification } from '#libs/database';
import type { Jobs } from '#libs/platform/queue';
import { StorageUnavailable } from '#libs/platform/storage';
import { announce, brokenChain } from '#libs/exports/webhooks';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

const UNREADABLE: ChainVerdict = {
  status: 'broken',
  records: 0,
  firstBadSeq: 1,
  reason: "the chain or its keys cannot be read; the operator's log has the cause",
};

@Processor('verify', WORKER_OPTIONS)
export class VerifyProcessor extends JobProcessor<'verify'> {
  protected async run({ tenantId, id }: Jobs['verify']): Promise<void> {
    const { context } = this;
    const running = { tenantId, id, status: 'running' as const };
    const run = await context.database.forTenant(tenantId, ({ manager }) =>
      manager.findOneBy(Verification, running),
    );
    if (!run) return;

    const verdict = await this.verify(tenantId);
    if (verdict.status === 'broken')
      context.log.error({ tenantId, ...verdict }, 'an audit chain is broken');
    await context.database.forTenant(tenantId, async (tx) => {
      const { affected } = await tx.manager.update(Verification, running, {
        ...verdict,
        finishedAt: new Date(),
      });
      if (!affected) return;
      if (verdict === UNREADABLE) {
        // Such a chain takes no event, so the webhooks would never learn of it from there.
        const { reason, firstBadSeq } = verdict;
        const facts = { verificationId: id, reason, firstBadSeq };
        await announce(tx, [brokenChain({ cause: 'verification', ...facts })]);
        return;
      }
      const detail = { verificationId: id, trigger: triggerOf(run), ...verdict };
      await context.record(tx, {
        type: 'audit.verified',
        actor: run.requestedBy,
        outcome: verdict.status,
        detail,
      });
    });
  }

  private async verify(tenantId: string): Promise<ChainVerdict> {
    try {
      return await (await ChainWalk.begin(this.context, tenantId)).verify();
    } catch (error) {
      // Without the checkpoints there is no verdict either way.
      if (this.context.wasInterrupted(error) || error instanceof StorageUnavailable) throw error;
      this.context.log.error({ tenantId, err: error }, 'an audit chain cannot be read');
      return UNREADABLE;
    }
  }
}
