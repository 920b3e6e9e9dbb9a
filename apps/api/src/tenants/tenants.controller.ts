import { Body, Controller, Get, Ip, Post, UseGuards } from '@nestjs/common';
import { ApiSecurity, ApiTags } from '@nestjs/swagger';
import { MEMBER_ROLES } from '#libs/database';
import { CurrentActor, type Actor } from '../access/actor.js';
import { Allow, Public } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { SignUpGuard } from './signup.guard.js';
import { NewTenant, SignUp, TenantView } from './tenants.schemas.js';
import { TenantsService } from './tenants.service.js';

@ApiTags('Tenants')
@Controller('v1/tenants')
export class TenantsController {
  constructor(private readonly tenants: TenantsService) {}

  @Post()
  @Public()
  @UseGuards(SignUpGuard)
  @ApiSecurity({})
  @ApiSecurity('bearer')
  @Answers(201, NewTenant, "Sign up; needs the operator's token unless sign-up is open")
  signUp(@Body({ schema: SignUp }) body: SignUp, @Ip() address: string): Promise<NewTenant> {
    return this.tenants.signUp(body, address);
  }

  @Get(':slug')
  @Allow(MEMBER_ROLES)
  @Answers(200, TenantView, 'Read the tenant')
  get(@CurrentActor() actor: Actor): Promise<TenantView> {
    return this.tenants.get(actor);
  }
}
