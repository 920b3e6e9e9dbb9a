import { Delete, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { recordEvent } from '#libs/audit';
import { Database, Login, Member } from '#libs/database';
import { Public, SlugParam, TenantController } from '../access/allow.js';
import { CookieAuthenticator } from '../access/cookie-authenticator.js';
import { Answers } from '../http/openapi.js';
import { Problem } from '../http/problem.js';
import { MemberView, memberView } from '../members/members.schemas.js';
import { BrowserSessions } from '../sessions/browser-sessions.js';
import { csrfTokenField, requireCsrfToken } from '../sessions/csrf.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';

const sessionSchema = z.object({
  person: z.object({
    id: z.uuid(),
    name: z.string(),
    email: z.string().nullable(),
    groups: z.array(z.string()),
  }),
  member: MemberView.nullable(),
  csrfToken: csrfTokenField,
});

const csrfSchema = z.object({ csrfToken: csrfTokenField });

const nobody = (): Problem => new Problem('unauthenticated', 'Nobody is signed in.');

@TenantController('Browsers', 'session')
@SlugParam()
export class SessionController {
  constructor(
    private readonly tenants: TenantLookup,
    private readonly sessions: BrowserSessions,
    private readonly cookies: CookieAuthenticator,
    private readonly database: Database,
  ) {}

  @Get()
  @Public()
  @Answers(200, sessionSchema, 'Read who is signed in, by the cookie that …/login sets')
  async get(@Req() request: Request): Promise<z.infer<typeof sessionSchema>> {
    const tenant = await this.tenants.find(String(request.params.slug));
    const session = tenant && (await this.sessions.of(tenant, request));
    if (!session) throw nobody();
    const { personId, identity, csrfToken } = session;
    const member = await this.database.forTenant(tenant.id, ({ manager, tenantId }) =>
      manager.findOneBy(Member, { tenantId, personId }),
    );
    const { name, email, groups } = identity;
    return {
      person: { id: personId, name, email, groups },
      member: member && memberView(member),
      csrfToken,
    };
  }

  @Get('csrf-token')
  @Public()
  @Answers(
    200,
    csrfSchema,
    "Read a company login's CSRF token, to sign out while its provider is down",
  )
  async csrfToken(@Req() request: Request): Promise<z.infer<typeof csrfSchema>> {
    const tenant = await this.tenants.find(String(request.params.slug));
    const session = tenant && (await this.sessions.unconfirmed(tenant, request));
    if (!session) throw nobody();
    return { csrfToken: session.csrfToken };
  }

  @Delete()
  @Public()
  @Answers(204, undefined, 'Sign this browser out. MCP clients keep their access.')
  async end(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<void> {
    const tenant = await this.tenants.find(String(request.params.slug));
    if (!tenant) throw nobody();
    const keyHolder = await this.cookies.byKey(tenant, request);
    const session = await this.sessions.unconfirmed(tenant, request);
    const visitor = keyHolder ?? session;
    if (!visitor) throw nobody();
    requireCsrfToken(visitor, request.headers['x-csrf-token']);
    await this.database.forTenant(tenant.id, async (tx) => {
      if (session)
        await tx.manager.update(
          Login,
          { tenantId: tenant.id, id: session.id },
          { cookieHash: null },
        );
      await recordEvent(tx, tenant.keyring, {
        type: 'login.signed_out',
        actor: session?.personId ?? visitor.id,
        outcome: 'success',
        detail: session ? { loginId: session.id } : { ...keyHolder?.credential },
      });
    });
    this.sessions.end(tenant, response);
  }
}
