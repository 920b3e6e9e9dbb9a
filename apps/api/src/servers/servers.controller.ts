import { Body, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { ByNumber, pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  AddServer,
  EditServer,
  GrantScopes,
  LogLineView,
  SavedServer,
  ServerView,
} from './servers.schemas.js';
import { CheckedServers, CheckServers } from './check.schemas.js';
import { CheckService } from './check.service.js';
import { EditService } from './edit.service.js';
import { RegistrationService } from './registration.service.js';
import { ServersService } from './servers.service.js';

@TenantController('Servers', 'servers')
export class ServersController {
  constructor(
    private readonly servers: ServersService,
    private readonly registrations: RegistrationService,
    private readonly edits: EditService,
    private readonly checks: CheckService,
  ) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, SavedServer, 'Register a server and pin its tools')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddServer }) body: AddServer,
  ): Promise<SavedServer> {
    return this.registrations.add(actor, body);
  }

  @Post('check')
  @Allow(ADMINS)
  @Answers(
    200,
    CheckedServers,
    'Ask whether servers could be registered, and what the operator must allow',
  )
  check(
    @CurrentActor() actor: Actor,
    @Body({ schema: CheckServers }) body: CheckServers,
  ): Promise<CheckedServers> {
    return this.checks.check(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ServerView), 'List servers')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ServerView>> {
    return this.servers.list(actor, query);
  }

  @Get(':name')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ServerView, 'Read a server')
  get(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<ServerView> {
    return this.servers.get(actor, name);
  }

  @Patch(':name')
  @Allow(ADMINS)
  @Answers(200, SavedServer, 'Edit, disable or enable a server')
  edit(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Body({ schema: EditServer }) body: EditServer,
  ): Promise<SavedServer> {
    return this.edits.edit(actor, name, body);
  }

  @Delete(':name')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a server')
  remove(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<void> {
    return this.servers.remove(actor, name);
  }

  @Post(':name/refresh')
  @Allow(ADMINS)
  @Answers(200, SavedServer, 'Ask the server now for its tools, capabilities and instructions')
  refresh(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<SavedServer> {
    return this.servers.refresh(actor, name);
  }

  @Post(':name/scopes')
  @Allow(ADMINS)
  @Answers(200, SavedServer, 'Add to the scopes that Gatehouse asks for on behalf of all callers')
  grantScopes(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Body({ schema: GrantScopes }) { scopes }: GrantScopes,
  ): Promise<SavedServer> {
    return this.edits.grantScopes(actor, name, scopes);
  }

  @Post(':name/update')
  @Allow(ADMINS)
  @Answers(
    200,
    SavedServer,
    'Download the package of an npx or uvx command anew, and pin that version',
  )
  update(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<SavedServer> {
    return this.edits.updatePackage(actor, name);
  }

  @Get(':name/stderr')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(LogLineView), "Read the last lines of a command's stderr, without secrets")
  stderr(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Query({ schema: ByNumber }) query: ByNumber,
  ): Promise<Page<LogLineView>> {
    return this.servers.stderr(actor, name, query);
  }
}
