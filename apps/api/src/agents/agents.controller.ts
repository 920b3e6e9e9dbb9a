import { Body, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { AddAgent, AgentView, CallerView, EditAgent, NewAgent, Reason } from './agents.schemas.js';
import { AgentsService } from './agents.service.js';

@TenantController('Agents')
export class AgentsController {
  constructor(private readonly agents: AgentsService) {}

  @Post('agents')
  @Allow(ADMINS)
  @Answers(201, NewAgent, 'Add an agent')
  add(@CurrentActor() actor: Actor, @Body({ schema: AddAgent }) body: AddAgent): Promise<NewAgent> {
    return this.agents.add(actor, body);
  }

  @Get('agents')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(AgentView), 'List agents')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<AgentView>> {
    return this.agents.list(actor, query);
  }

  @Get('agents/:id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, AgentView, 'Read an agent')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<AgentView> {
    return this.agents.get(actor, id);
  }

  @Patch('agents/:id')
  @Allow(ADMINS)
  @Answers(200, AgentView, "Change an agent's name, roles or owner")
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditAgent }) body: EditAgent,
  ): Promise<AgentView> {
    return this.agents.edit(actor, id, body);
  }

  @Delete('agents/:id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove an agent and its keys')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.agents.remove(actor, id);
  }

  @Post('callers/:id/suspend')
  @Allow(ADMINS)
  @Answers(200, CallerView, 'Suspend a caller: its calls are refused and its streams end')
  suspend(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: Reason }) body: Reason,
  ): Promise<CallerView> {
    return this.agents.setSuspended(actor, id, true, body);
  }

  @Post('callers/:id/resume')
  @Allow(ADMINS)
  @Answers(200, CallerView, 'Resume a suspended caller')
  resume(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: Reason }) body: Reason,
  ): Promise<CallerView> {
    return this.agents.setSuspended(actor, id, false, body);
  }
}
