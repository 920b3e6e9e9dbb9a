import { Body, Get, Param, Post, Put } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import { KEY_PURPOSES } from '#libs/keyring';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { KeyView, RotatedKey, RotateKey, Schedule } from './keys.schemas.js';
import { KeysService } from './keys.service.js';

const PURPOSE = { name: 'purpose', enum: KEY_PURPOSES };

@TenantController('Tenant keys', 'keys')
export class KeysController {
  constructor(private readonly keys: KeysService) {}

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(KeyView), "List the tenant's own keys, newest first")
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<KeyView>> {
    return this.keys.list(actor, query);
  }

  @Post(':purpose/rotate')
  @Allow(ADMINS)
  @ApiParam(PURPOSE)
  @Answers(201, RotatedKey, 'Replace the active key of a purpose')
  rotate(
    @CurrentActor() actor: Actor,
    @Param('purpose') purpose: string,
    @Body({ schema: RotateKey }) body: RotateKey,
  ): Promise<RotatedKey> {
    return this.keys.rotate(actor, purpose, body);
  }

  @Put(':purpose/schedule')
  @Allow(ADMINS)
  @ApiParam(PURPOSE)
  @Answers(200, KeyView, 'Set or end the rotation schedule of a purpose')
  schedule(
    @CurrentActor() actor: Actor,
    @Param('purpose') purpose: string,
    @Body({ schema: Schedule }) body: Schedule,
  ): Promise<KeyView> {
    return this.keys.schedule(actor, purpose, body);
  }
}
