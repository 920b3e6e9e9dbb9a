import { Body, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { AddIssuer, EditIssuer, IssuerView, SavedIssuer } from './issuers.schemas.js';
import { IssuersService } from './issuers.service.js';

@TenantController('Issuers', 'issuers')
export class IssuersController {
  constructor(private readonly issuers: IssuersService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, SavedIssuer, "Trust an issuer's tokens")
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddIssuer }) body: AddIssuer,
  ): Promise<SavedIssuer> {
    return this.issuers.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(IssuerView), 'List issuers')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<IssuerView>> {
    return this.issuers.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, IssuerView, 'Read an issuer')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<IssuerView> {
    return this.issuers.get(actor, id);
  }

  @Patch(':id')
  @Allow(ADMINS)
  @Answers(200, SavedIssuer, "Change an issuer's keys or settings")
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditIssuer }) body: EditIssuer,
  ): Promise<SavedIssuer> {
    return this.issuers.edit(actor, id, body);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove an issuer: its tokens are refused and their streams end')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.issuers.remove(actor, id);
  }
}
