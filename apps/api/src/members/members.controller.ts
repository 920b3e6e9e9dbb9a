import { Body, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import { AddMember, EditMember, MemberView, NewMember } from './members.schemas.js';
import { MembersService } from './members.service.js';

@TenantController('Members', 'members')
export class MembersController {
  constructor(private readonly members: MembersService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, NewMember, 'Add a member')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddMember }) body: AddMember,
  ): Promise<NewMember> {
    return this.members.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(MemberView), 'List members')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<MemberView>> {
    return this.members.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, MemberView, 'Read a member')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<MemberView> {
    return this.members.get(actor, id);
  }

  @Patch(':id')
  @Allow(ADMINS)
  @Answers(200, MemberView, "Change a member's role or groups")
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditMember }) body: EditMember,
  ): Promise<MemberView> {
    return this.members.edit(actor, id, body);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a member and its keys; its agents stay, with no owner')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.members.remove(actor, id);
  }
}
