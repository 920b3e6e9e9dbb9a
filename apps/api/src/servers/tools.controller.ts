import { Body, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { byNumber, pageOf, type ByNumber, type Page } from '../http/paging.js';
import { ChangesService } from './changes.service.js';
import {
  acceptedSchema,
  acceptSchema,
  byName,
  changeSchema,
  overridesSchema,
  toolSchema,
  type Accept,
  type Accepted,
  type ByName,
  type ChangeView,
  type Overrides,
  type ToolView,
} from './servers.schemas.js';
import { ToolsService } from './tools.service.js';

@TenantController('Tools', 'servers/:name')
export class ToolsController {
  constructor(
    private readonly tools: ToolsService,
    private readonly changes: ChangesService,
  ) {}

  @Get('tools')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(toolSchema), "List a server's pinned tools, with their definitions")
  list(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Query({ schema: byNumber }) query: ByNumber,
  ): Promise<Page<ToolView>> {
    return this.tools.list(actor, name, query);
  }

  @Put('tools/:tool/annotations')
  @Allow(ADMINS)
  @Answers(200, toolSchema, "Override a tool's annotations; {} goes back to the server's own")
  annotate(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Param('tool') tool: string,
    @Body({ schema: overridesSchema }) body: Overrides,
  ): Promise<ToolView> {
    return this.tools.annotate(actor, name, tool, body);
  }

  @Delete('tools/:tool')
  @Allow(ADMINS)
  @Answers(204, undefined, "Forget a tool's pin, overrides and waiting change")
  forget(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Param('tool') tool: string,
  ): Promise<void> {
    return this.tools.forget(actor, name, tool);
  }

  @Get('changes')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(changeSchema), 'List the new and changed tools that wait to be accepted')
  listChanges(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Query({ schema: byName }) query: ByName,
  ): Promise<Page<ChangeView>> {
    return this.changes.list(actor, name, query);
  }

  @Post('changes/accept')
  @Allow(ADMINS)
  @Answers(200, acceptedSchema, 'Pin the definitions with these digests')
  accept(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Body({ schema: acceptSchema }) body: Accept,
  ): Promise<Accepted> {
    return this.changes.accept(actor, name, body);
  }
}
