import { Get, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { Overview, OverviewQuery } from './overview.schemas.js';
import { OverviewService } from './overview.service.js';

@TenantController('Audit', 'overview')
export class OverviewController {
  constructor(private readonly overviews: OverviewService) {}

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, Overview, 'Sum up a period: calls, refusals, alerts and the chain')
  read(
    @CurrentActor() actor: Actor,
    @Query({ schema: OverviewQuery }) query: OverviewQuery,
  ): Promise<Overview> {
    return this.overviews.read(actor, query);
  }
}
