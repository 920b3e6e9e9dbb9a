import { Body, Get, Param, Patch, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  editRetentionSchema,
  ErasureView,
  RequestErasure,
  Retention,
} from './retention.schemas.js';
import { RetentionService } from './retention.service.js';

@TenantController('Retention')
export class RetentionController {
  constructor(private readonly retention: RetentionService) {}

  @Get('retention')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, Retention, 'Read how long details are kept')
  get(@CurrentActor() actor: Actor): Promise<Retention> {
    return this.retention.get(actor);
  }

  @Patch('retention')
  @Allow(ADMINS)
  @Answers(
    200,
    Retention,
    'Set how long details are kept, or a legal hold. Only an owner lifts a hold.',
  )
  edit(
    @CurrentActor() actor: Actor,
    @Body({ schema: editRetentionSchema }) body: Partial<Retention>,
  ): Promise<Retention> {
    return this.retention.edit(actor, body);
  }

  @Post('erasures')
  @Allow(['owner'])
  @Answers(202, ErasureView, "Erase one person's details from the audit log")
  erase(
    @CurrentActor() actor: Actor,
    @Body({ schema: RequestErasure }) body: RequestErasure,
  ): Promise<ErasureView> {
    return this.retention.erase(actor, body);
  }

  @Get('erasures')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ErasureView), 'List erasures, newest first')
  listErasures(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ErasureView>> {
    return this.retention.listErasures(actor, query);
  }

  @Get('erasures/:id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ErasureView, 'Read an erasure')
  getErasure(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<ErasureView> {
    return this.retention.getErasure(actor, id);
  }
}
