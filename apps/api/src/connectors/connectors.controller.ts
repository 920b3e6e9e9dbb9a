import { Body, Delete, Get, Param, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  AddConnector,
  ConnectorView,
  IssuedConnector,
  RotateConnector,
} from './connectors.schemas.js';
import { ConnectorsService } from './connectors.service.js';

@TenantController('Connectors', 'connectors')
export class ConnectorsController {
  constructor(private readonly connectors: ConnectorsService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, IssuedConnector, 'Add a connector, through which private servers are reached')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddConnector }) body: AddConnector,
  ): Promise<IssuedConnector> {
    return this.connectors.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ConnectorView), 'List connectors')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ConnectorView>> {
    return this.connectors.list(actor, query);
  }

  @Get(':name')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ConnectorView, 'Read a connector, with its connected instances')
  get(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<ConnectorView> {
    return this.connectors.get(actor, name);
  }

  @Post(':name/rotate')
  @Allow(ADMINS)
  @Answers(201, IssuedConnector, "Replace a connector's token")
  rotate(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Body({ schema: RotateConnector }) body: RotateConnector,
  ): Promise<IssuedConnector> {
    return this.connectors.rotate(actor, name, body);
  }

  @Post(':name/revoke')
  @Allow(ADMINS)
  @Answers(200, ConnectorView, "Revoke a connector's tokens, which disconnects its instances")
  revoke(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<ConnectorView> {
    return this.connectors.revoke(actor, name);
  }

  @Delete(':name')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a connector that no server names')
  remove(@CurrentActor() actor: Actor, @Param('name') name: string): Promise<void> {
    return this.connectors.remove(actor, name);
  }
}
