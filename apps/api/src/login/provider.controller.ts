import { Body, Delete, Get, Put } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { ProviderView, SetProvider } from './provider.schemas.js';
import { ProviderService } from './provider.service.js';

/** Whoever chooses the provider can sign in as anyone, so only an owner may. */
@TenantController('Company login', 'login-provider')
export class ProviderController {
  constructor(private readonly provider: ProviderService) {}

  @Put()
  @Allow(['owner'])
  @Answers(200, ProviderView, "Connect the company's OIDC provider, or replace its settings")
  set(
    @CurrentActor() actor: Actor,
    @Body({ schema: SetProvider }) body: SetProvider,
  ): Promise<ProviderView> {
    return this.provider.set(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, ProviderView, "Read the provider's settings")
  get(@CurrentActor() actor: Actor): Promise<ProviderView> {
    return this.provider.get(actor);
  }

  @Delete()
  @Allow(['owner'])
  @Answers(204, undefined, 'Disconnect the provider, which ends every login')
  remove(@CurrentActor() actor: Actor): Promise<void> {
    return this.provider.remove(actor);
  }
}
