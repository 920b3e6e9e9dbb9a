import { Body, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { ByNumber, pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  AddDestination,
  DestinationView,
  EditDestination,
  EditedDestination,
  RejectedEventView,
} from './siem.schemas.js';
import { SiemService } from './siem.service.js';

@TenantController('SIEM', 'siem-destinations')
export class SiemController {
  constructor(private readonly destinations: SiemService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, DestinationView, 'Push the audit log to a SIEM, as OCSF')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddDestination }) body: AddDestination,
  ): Promise<DestinationView> {
    return this.destinations.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(DestinationView), 'List SIEM destinations')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<DestinationView>> {
    return this.destinations.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, DestinationView, 'Read a destination, with its cursor, lag and last error')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<DestinationView> {
    return this.destinations.get(actor, id);
  }

  @Get(':id/rejected')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(RejectedEventView), 'List the events that the receiver has refused so far')
  rejected(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query({ schema: ByNumber }) query: ByNumber,
  ): Promise<Page<RejectedEventView>> {
    return this.destinations.rejected(actor, id, query);
  }

  @Patch(':id')
  @Allow(ADMINS)
  @Answers(
    200,
    EditedDestination,
    'Change, pause or resume a destination, and retry what is waiting',
  )
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditDestination }) body: EditDestination,
  ): Promise<EditedDestination> {
    return this.destinations.edit(actor, id, body);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a destination')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.destinations.remove(actor, id);
  }
}
