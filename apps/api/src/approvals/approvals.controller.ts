import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { VOTING_ROLES, type MemberRole } from '#libs/database';
import { CurrentActor, type Actor } from '../access/actor.js';
import { Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, type Page } from '../http/paging.js';
import { ApprovalQuery, ApprovalView, Ballot } from './approvals.schemas.js';
import { ApprovalsService } from './approvals.service.js';

const READERS: readonly MemberRole[] = [...VOTING_ROLES, 'auditor'];

@TenantController('Approvals', 'approvals')
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Get()
  @Allow(READERS)
  @Answers(200, pageOf(ApprovalView), 'List approvals, newest first')
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: ApprovalQuery }) query: ApprovalQuery,
  ): Promise<Page<ApprovalView>> {
    return this.approvals.list(actor, query);
  }

  @Get(':id')
  @Allow(READERS)
  @Answers(200, ApprovalView, 'Read an approval')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<ApprovalView> {
    return this.approvals.get(actor, id);
  }

  @Post(':id/approve')
  @Allow(VOTING_ROLES)
  @Answers(200, ApprovalView, 'Vote to run a held call')
  approve(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: Ballot }) body: Ballot,
  ): Promise<ApprovalView> {
    return this.approvals.vote(actor, id, 'approved', body);
  }

  @Post(':id/deny')
  @Allow(VOTING_ROLES)
  @Answers(200, ApprovalView, 'Deny a call that has not run, even an approved one')
  deny(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: Ballot }) body: Ballot,
  ): Promise<ApprovalView> {
    return this.approvals.vote(actor, id, 'denied', body);
  }
}
