import { Processor } from '@nestjs/bullmq';
import { Report, Tenant } from '#libs/database';
import type { Jobs } from '#libs/platform/queue';
import { ReportRefused, writeReport } from '#libs/exports/reports';
import { StorageUnavailable } from '#libs/platform/storage';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

@Processor('report', WORKER_OPTIONS)
export class ReportProcessor extends JobProcessor<'report'> {
  protected async run({ tenantId, id }: Jobs['report']): Promise<void> {
    const { context } = this;
    const running = { tenantId, id, status: 'running' as const };
    const { report, tenant } = await context.database.forTenant(tenantId, async ({ manager }) => ({
      report: await manager.findOneBy(Report, running),
      tenant: await manager.findOneByOrFail(Tenant, { id: tenantId }),
    }));
    if (!report) return;

    const outcome = await writeReport({ context, report, tenant }).then(
      (summary) => ({ status: 'ready' as const, summary, error: null }),
      (error: unknown) => ({
        status: 'failed' as const,
        summary: null,
        error: this.explain(report, error),
      }),
    );
    await context.database.forTenant(tenantId, async (tx) => {
      const { affected } = await tx.manager.update(Report, running, {
        ...outcome,
        finishedAt: new Date(),
      });
      if (!affected) return;
      const [actor, about] = [report.requestedBy, { reportId: id, format: report.format }];
      await context.record(
        tx,
        outcome.summary
          ? {
              type: 'report.created',
              actor,
              outcome: 'success',
              detail: { ...about, ...outcome.summary },
            }
          : {
              type: 'report.failed',
              actor,
              outcome: 'failure',
              detail: { ...about, error: outcome.error },
            },
      );
    });
  }

  private explain({ tenantId, requestedBy }: Report, error: unknown): string {
    if (error instanceof ReportRefused) return error.message;
    if (this.context.wasInterrupted(error)) throw error;
    // Nobody waits for a scheduled report to ask again, and its period would be left without one.
    if (error instanceof StorageUnavailable && requestedBy === null) throw error;
    this.context.metrics?.jobFailed('report');
    this.context.log.error({ tenantId, err: error }, 'a report failed');
    return "The report could not be written. The operator's log has the cause.";
  }
}
