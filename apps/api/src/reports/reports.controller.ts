import { Body, Delete, Get, Param, Post, type StreamableFile } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import { z } from 'zod';
import { FORMATS } from '#libs/exports/reports';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { OnlyReads } from '../access/suspension.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { ReportView, RequestReport } from './reports.schemas.js';
import { ReportsService } from './reports.service.js';

@TenantController('Reports', 'reports')
export class ReportsController {
  constructor(private readonly reports: ReportsService) {}

  @Post()
  @OnlyReads()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(202, ReportView, 'Export the audit log')
  request(
    @CurrentActor() actor: Actor,
    @Body({ schema: RequestReport }) body: RequestReport,
  ): Promise<ReportView> {
    return this.reports.request(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ReportView), 'List reports, newest first')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ReportView>> {
    return this.reports.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ReportView, "Read a report's status")
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<ReportView> {
    return this.reports.get(actor, id);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Delete a report and its file')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.reports.remove(actor, id);
  }

  @Get(':id/download')
  @Allow(ADMINS_AND_AUDITORS)
  @ApiProduces(...new Set(Object.values(FORMATS).map(({ mediaType }) => mediaType)))
  @Answers(200, z.string(), 'Download a report that is ready')
  download(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<StreamableFile> {
    return this.reports.download(actor, id);
  }
}
