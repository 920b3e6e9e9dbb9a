import { Controller, Get, Inject, Req } from '@nestjs/common';
import { ApiBearerAuth, ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { z } from 'zod';
import { VERSION, type Config } from '#libs/platform/config';
import { bearerToken } from '#libs/auth/identity';
import { CONFIG } from '#libs/nest';
import { Public } from '../access/allow.js';
import { KeyHolders } from '../access/key-holders.js';
import { RefusalLog } from '../access/refusal-log.js';
import { Answers } from '../http/openapi.js';
import { Problem } from '../http/problem.js';
import { MemberView, memberView } from '../members/members.schemas.js';
import { TenantView, tenantView } from './tenants.schemas.js';

const installationSchema = z.object({
  version: z.string(),
  apiUrl: z.url().describe('The public address of the API and the console'),
  signup: z.enum(['open', 'token']),
  stdioServers: z.boolean().describe('Whether tenants may register commands'),
});

const meSchema = z.object({
  tenant: TenantView,
  member: MemberView,
  keyId: z.uuid().describe('The key that asks'),
});

/** What a client needs before it knows a tenant's slug. */
@ApiTags('Tenants')
@Controller('v1')
export class IdentityController {
  constructor(
    private readonly keys: KeyHolders,
    private readonly refusals: RefusalLog,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  @Get('installation')
  @Public()
  @Answers(200, installationSchema, 'Read what this installation offers')
  installation(): z.infer<typeof installationSchema> {
    const { apiUrl, signup, stdio } = this.config;
    return { version: VERSION, apiUrl, signup, stdioServers: stdio.enabled };
  }

  @Get('me')
  @Public()
  @ApiBearerAuth()
  @Answers(200, meSchema, "Read which tenant and member a member's API key belongs to")
  async me(@Req() request: Request): Promise<z.infer<typeof meSchema>> {
    const key = bearerToken(request.headers.authorization) ?? '';
    const holder = await this.keys.ofText(key);
    if (!holder) {
      await this.refusals.badKey(request, key);
      throw new Problem(
        'unauthenticated',
        'This is no API key, or it has expired or been revoked.',
      );
    }
    if (!holder.member) {
      await this.refusals.forbidden(request, holder.key.agentId, holder.tenant.slug);
      throw new Problem('forbidden', "An agent's key only calls tools.");
    }
    return {
      tenant: tenantView(holder.tenant, this.config),
      member: memberView(holder.member),
      keyId: holder.key.id,
    };
  }
}
