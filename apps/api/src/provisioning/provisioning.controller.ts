import { Body, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  AddScimToken,
  NewScimToken,
  ProvisionedGroup,
  ProvisionedUser,
  ProvisioningView,
  ScimTokenView,
  UnmatchedPerson,
  UserQuery,
} from './provisioning.schemas.js';
import { ProvisioningService } from './provisioning.service.js';

@TenantController('Provisioning')
export class ProvisioningController {
  constructor(private readonly provisioning: ProvisioningService) {}

  /** Its holder can make anyone an admin and offboard owners, so only an owner may make one. */
  @Post('scim-tokens')
  @Allow(['owner'])
  @Answers(201, NewScimToken, 'Make a token with which the identity provider calls …/scim/v2')
  addToken(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddScimToken }) body: AddScimToken,
  ): Promise<NewScimToken> {
    return this.provisioning.addToken(actor, body);
  }

  @Get('scim-tokens')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ScimTokenView), 'List SCIM tokens, without their secrets')
  listTokens(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ScimTokenView>> {
    return this.provisioning.listTokens(actor, query);
  }

  @Delete('scim-tokens/:id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Revoke a SCIM token. What it provisioned stays.')
  revokeToken(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.provisioning.revokeToken(actor, id);
  }

  @Get('provisioning')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(
    200,
    ProvisioningView,
    'Read how much was provisioned, and when the provider last called',
  )
  status(@CurrentActor() actor: Actor): Promise<ProvisioningView> {
    return this.provisioning.status(actor);
  }

  @Get('provisioning/users')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ProvisionedUser), 'List the provisioned users')
  users(
    @CurrentActor() actor: Actor,
    @Query({ schema: UserQuery }) query: UserQuery,
  ): Promise<Page<ProvisionedUser>> {
    return this.provisioning.users(actor, query);
  }

  @Get('provisioning/unmatched-people')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(UnmatchedPerson), 'List the people whom no provisioned user matches')
  unmatchedPeople(
    @CurrentActor() actor: Actor,
    @PageQuery() query: ById,
  ): Promise<Page<UnmatchedPerson>> {
    return this.provisioning.unmatchedPeople(actor, query);
  }

  @Get('provisioning/groups')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(ProvisionedGroup), 'List the provisioned groups, and what each gives')
  groups(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<ProvisionedGroup>> {
    return this.provisioning.groups(actor, query);
  }

  @Delete('provisioning')
  @Allow(['owner'])
  @Answers(204, undefined, 'Revoke every SCIM token, and forget the provisioned users and groups')
  reset(@CurrentActor() actor: Actor): Promise<void> {
    return this.provisioning.reset(actor);
  }
}
