import { Inject, Injectable, StreamableFile } from '@nestjs/common';
import { Report } from '#libs/database';
import { JobQueue } from '#libs/platform/queue';
import { FORMATS, reportKey } from '#libs/exports/reports';
import type { Storage } from '#libs/platform/storage';
import { STORAGE } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { listRows, NEWEST_FIRST, type ById, type Page } from '../http/paging.js';
import { found, Problem } from '../http/problem.js';
import { requireNoHold } from '../retention/retention.service.js';
import { requireRoomForJob } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { reportView, ReportView, RequestReport } from './reports.schemas.js';

@Injectable()
export class ReportsService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
    @Inject(STORAGE) private readonly storage: Storage,
  ) {}

  async request(actor: Actor, { format, from, to }: RequestReport): Promise<ReportView> {
    const report: Report = {
      ...newRow(actor),
      format,
      fromTime: from ?? null,
      toTime: to ?? null,
      requestedBy: actor.id,
      status: 'running',
      summary: null,
      error: null,
      finishedAt: null,
    };
    await this.store.withKeys(actor, async (tx) => {
      await requireRoomForJob(tx, Report, 'reports');
      await tx.manager.insert(Report, report);
      await tx.record('report.requested', {
        reportId: report.id,
        format,
        from: from?.toISOString(),
        to: to?.toISOString(),
      });
    });
    this.jobs.wake('report', { tenantId: report.tenantId, id: report.id });
    return reportView(report);
  }

  list(actor: Actor, query: ById): Promise<Page<ReportView>> {
    return this.store.read(actor, (tx) => listRows(tx, Report, query, reportView, NEWEST_FIRST));
  }

  async get(actor: Actor, id: string): Promise<ReportView> {
    return reportView(await this.find(actor, id));
  }

  async download(actor: Actor, id: string): Promise<StreamableFile> {
    const report = await this.find(actor, id);
    if (report.status !== 'ready')
      throw new Problem('report_not_ready', report.error ?? 'The report is still being written.');

    const file = found(
      await this.storage.read(reportKey(report)),
      'file in storage; the API and the workers must share it',
    );
    await this.store
      .withKeys(actor, (tx) => tx.record('report.downloaded', { reportId: id }))
      .catch((error: unknown) => {
        file.destroy();
        throw error;
      });
    return new StreamableFile(file, {
      type: FORMATS[report.format].mediaType,
      length: report.summary?.bytes,
      disposition: `attachment; filename="${actor.slug}-audit-${report.id}.${FORMATS[report.format].extension}"`,
    });
  }

  /** The file first, so that none is ever left without its row. */
  async remove(actor: Actor, id: string): Promise<void> {
    const report = await this.find(actor, id);
    if (report.status === 'running')
      throw new Problem('report_not_ready', 'The report is still being written.');
    await this.store.read(actor, requireNoHold);
    await this.storage.remove(reportKey(report));
    await this.store.withKeys(actor, async (tx) => {
      await tx.manager.delete(Report, keyOf(report));
      await tx.record('report.deleted', { reportId: id });
    });
  }

  private find(actor: Actor, id: string): Promise<Report> {
    return this.store.read(actor, (tx) => rowById(tx, Report, id, 'report'));
  }
}
