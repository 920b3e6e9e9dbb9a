import { Body, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { AddSchedule, EditSchedule, ScheduleView } from './schedules.schemas.js';
import { SchedulesService } from './schedules.service.js';

@TenantController('Schedules', 'report-schedules')
export class SchedulesController {
  constructor(private readonly schedules: SchedulesService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, ScheduleView, 'Schedule a report for each day, week or month')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddSchedule }) body: AddSchedule,
  ): Promise<ScheduleView> {
    return this.schedules.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ScheduleView), 'List report schedules')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ScheduleView>> {
    return this.schedules.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ScheduleView, 'Read a report schedule')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<ScheduleView> {
    return this.schedules.get(actor, id);
  }

  @Patch(':id')
  @Allow(ADMINS)
  @Answers(200, ScheduleView, 'Change, pause or resume a report schedule')
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditSchedule }) body: EditSchedule,
  ): Promise<ScheduleView> {
    return this.schedules.edit(actor, id, body);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a report schedule, but not its reports')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.schedules.remove(actor, id);
  }
}
