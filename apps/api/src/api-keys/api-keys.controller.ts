import { Body, Delete, Get, Param, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { AddKey, ApiKeyView, IssuedKey, RotateApiKey } from './api-keys.schemas.js';
import { ApiKeysService } from './api-keys.service.js';

@TenantController('API keys', 'api-keys')
export class ApiKeysController {
  constructor(private readonly keys: ApiKeysService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, IssuedKey, 'Issue another key to an agent or a member')
  add(@CurrentActor() actor: Actor, @Body({ schema: AddKey }) body: AddKey): Promise<IssuedKey> {
    return this.keys.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ApiKeyView), 'List keys, without their secrets')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ApiKeyView>> {
    return this.keys.list(actor, query);
  }

  @Post(':keyId/rotate')
  @Allow(ADMINS)
  @Answers(201, IssuedKey, 'Replace a key; the old one works until the overlap ends')
  rotate(
    @CurrentActor() actor: Actor,
    @Param('keyId') keyId: string,
    @Body({ schema: RotateApiKey }) body: RotateApiKey,
  ): Promise<IssuedKey> {
    return this.keys.rotate(actor, keyId, body);
  }

  @Delete(':keyId')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Revoke a key')
  revoke(@CurrentActor() actor: Actor, @Param('keyId') keyId: string): Promise<void> {
    return this.keys.revoke(actor, keyId);
  }
}
