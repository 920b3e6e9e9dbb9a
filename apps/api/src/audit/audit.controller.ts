import { Get, Param, Post, Query } from '@nestjs/common';
import type { PublicKey } from '#libs/audit/evidence';
import type { EventView } from '#libs/contracts/events';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { OnlyReads } from '../access/suspension.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  callSchema,
  EventQuery,
  eventSchema,
  publicKeySchema,
  VerificationView,
} from './audit.schemas.js';
import { EventsService, type CallView } from './events.service.js';
import { VerificationsService } from './verifications.service.js';

@TenantController('Audit', 'audit')
export class AuditController {
  constructor(
    private readonly events: EventsService,
    private readonly verifications: VerificationsService,
  ) {}

  @Get('events')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(eventSchema), 'Search the audit log')
  search(
    @CurrentActor() actor: Actor,
    @Query({ schema: EventQuery }) query: EventQuery,
  ): Promise<Page<EventView>> {
    return this.events.search(actor, query);
  }

  @Get('calls/:callId')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, callSchema, 'Read a call, its approval and its result together')
  getCall(@CurrentActor() actor: Actor, @Param('callId') callId: string): Promise<CallView> {
    return this.events.call(actor, callId);
  }

  @Get('public-keys')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(
    200,
    pageOf(publicKeySchema),
    'List the keys that sign checkpoints and evidence packs, oldest first',
  )
  listPublicKeys(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<PublicKey>> {
    return this.verifications.publicKeys(actor, query);
  }

  @Post('verifications')
  @OnlyReads()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(202, VerificationView, 'Verify the whole chain')
  verify(@CurrentActor() actor: Actor): Promise<VerificationView> {
    return this.verifications.start(actor);
  }

  @Get('verifications')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(VerificationView), 'List verifications, daily ones too, newest first')
  listVerifications(
    @CurrentActor() actor: Actor,
    @PageQuery() query: ById,
  ): Promise<Page<VerificationView>> {
    return this.verifications.list(actor, query);
  }

  @Get('verifications/:id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, VerificationView, 'Read a verification')
  getVerification(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
  ): Promise<VerificationView> {
    return this.verifications.get(actor, id);
  }
}
