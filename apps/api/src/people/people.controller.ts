import { Body, Get, Post, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  Barred,
  barredQuerySchema,
  OffboardedView,
  PersonView,
  Reinstate,
  Who,
} from './people.schemas.js';
import { PeopleService } from './people.service.js';

@TenantController('People', 'people')
export class PeopleController {
  constructor(private readonly people: PeopleService) {}

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(PersonView), 'List those who have signed in through company login')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<PersonView>> {
    return this.people.list(actor, query);
  }

  @Get('offboarded')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(Barred), 'List the addresses that are refused')
  listOffboarded(
    @CurrentActor() actor: Actor,
    @Query({ schema: barredQuerySchema }) query: ById,
  ): Promise<Page<Barred>> {
    return this.people.listOffboarded(actor, query);
  }

  @Post('offboard')
  @Allow(ADMINS)
  @Answers(200, OffboardedView, "End all of a person's access")
  offboard(
    @CurrentActor() actor: Actor,
    @Body({ schema: Who }) body: Who,
  ): Promise<OffboardedView> {
    return this.people.offboard(actor, body);
  }

  @Post('reinstate')
  @Allow(ADMINS)
  @Answers(
    204,
    undefined,
    'Let an offboarded person sign in again. Nothing that was revoked comes back.',
  )
  reinstate(@CurrentActor() actor: Actor, @Body({ schema: Reinstate }) body: Who): Promise<void> {
    return this.people.reinstate(actor, body);
  }
}
