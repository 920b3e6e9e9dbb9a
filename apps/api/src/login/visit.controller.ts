import { Get, Inject, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import type { Config } from '#libs/platform/config';
import { MEMBER_ROLES } from '#libs/database';
import { CONFIG } from '#libs/nest';
import { CurrentActor, type Actor } from '../access/actor.js';
import { Allow, Public, SlugParam, TenantController } from '../access/allow.js';
import { OnlyReads } from '../access/suspension.js';
import { CookieAuthenticator } from '../access/cookie-authenticator.js';
import { Answers } from '../http/openapi.js';
import { found, Problem } from '../http/problem.js';
import { MemberView, memberView } from '../members/members.schemas.js';
import { TenantStore } from '../store/tenant-store.js';
import { TenantView, tenantView } from '../tenants/tenants.schemas.js';
import { csrfTokenField } from '../sessions/csrf.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';

const visitSchema = z.object({
  companyLogin: z.boolean().describe('Whether …/login is set up'),
  visitor: z
    .object({
      name: z.string(),
      via: z.enum(['key', 'login']),
      keyId: z.uuid().nullable().describe('The key that this sign-in ends with'),
      tenant: TenantView,
      member: MemberView.nullable(),
      csrfToken: csrfTokenField,
    })
    .nullable(),
});

@TenantController('Browsers')
export class VisitController {
  constructor(
    private readonly tenants: TenantLookup,
    private readonly cookies: CookieAuthenticator,
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  @Get('visit')
  @Public()
  @SlugParam()
  @Answers(200, visitSchema, 'Read how a browser can sign in, and who has, by key or company login')
  async get(@Req() request: Request): Promise<z.infer<typeof visitSchema>> {
    const tenant = await this.tenants.find(String(request.params.slug));
    const visitor = tenant && (await this.cookies.of(tenant, request));
    return {
      companyLogin: Boolean(tenant?.loginProvider),
      visitor: visitor
        ? {
            name: visitor.name,
            via: 'keyId' in visitor.credential ? 'key' : 'login',
            keyId: 'keyId' in visitor.credential ? visitor.credential.keyId : null,
            tenant: tenantView(tenant, this.config),
            member: visitor.member && memberView(visitor.member),
            csrfToken: visitor.csrfToken,
          }
        : null,
    };
  }

  @Post('session')
  @OnlyReads()
  @Allow(MEMBER_ROLES)
  @Answers(204, undefined, "Sign a browser in with a member's key: a cookie stands for it for 12 h")
  async signIn(
    @CurrentActor() actor: Actor,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<void> {
    // A cookie must not be able to prolong itself.
    if (!actor.keyId || !request.headers.authorization)
      throw new Problem('invalid_request', "Send a member's API key as Authorization: Bearer.");
    const tenant = found(await this.tenants.find(actor.slug), 'tenant');
    await this.store.withKeys(actor, (tx) => tx.record('login.succeeded', { via: 'key' }));
    this.cookies.admitKey(tenant, response, actor.keyId);
  }
}
