import { Body, Delete, Get, Param } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Reason } from '../agents/agents.schemas.js';
import { Answers } from '../http/openapi.js';
import { FlowView } from './flows.schemas.js';
import { FlowsService } from './flows.service.js';

@TenantController('Flows', 'callers/:id/flow')
export class FlowsController {
  constructor(private readonly flows: FlowsService) {}

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, FlowView, 'Read what flow rules know of a caller')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<FlowView> {
    return this.flows.get(actor, id);
  }

  @Delete()
  @Allow(ADMINS)
  @Answers(204, undefined, "Clear a caller's flow state")
  clear(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: Reason }) body: Reason,
  ): Promise<void> {
    return this.flows.clear(actor, id, body);
  }
}
