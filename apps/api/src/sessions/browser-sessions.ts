import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { LOGIN_LIMITS, LoginRefused, type Confirmed } from '#libs/auth/logins';
import { clearCookie, readCookie, setCookie } from './cookies.js';
import { csrfTokenOf } from './csrf.js';
import { TenantLookup, type RequestTenant } from './tenant-lookup.js';

export interface BrowserSession extends Confirmed {
  /** Other sites can make a browser send the cookie, but cannot read this. */
  readonly csrfToken: string;
}

/** Who is signed in, in the browser that sent a request. */
@Injectable()
export class BrowserSessions {
  constructor(private readonly tenants: TenantLookup) {}

  /** A tenant that does not exist looks like one without a provider. */
  async tenantOf(request: Request): Promise<RequestTenant> {
    const tenant = await this.tenants.find(String(request.params.slug));
    if (tenant?.loginProvider) return tenant;
    throw new LoginRefused('login_not_set_up', 'Company login is not set up here.');
  }

  async of(tenant: RequestTenant, request: Request): Promise<BrowserSession | undefined> {
    const cookie = readCookie(tenant, request, 'session');
    const login = cookie && (await this.tenants.logins.ofBrowser(tenant, cookie));
    return login ? { ...login, csrfToken: csrfTokenOf(cookie) } : undefined;
  }

  /** Whatever the provider would say of it now, since signing out must work while that is down. */
  async unconfirmed(
    tenant: RequestTenant,
    request: Request,
  ): Promise<Pick<BrowserSession, 'id' | 'personId' | 'csrfToken'> | undefined> {
    const cookie = readCookie(tenant, request, 'session');
    const login = cookie && (await this.tenants.logins.behindCookie(tenant, cookie));
    if (!login) return undefined;
    return { id: login.id, personId: login.personId, csrfToken: csrfTokenOf(cookie) };
  }

  /** Without a session, the browser is sent to sign in and then back here. */
  async orSignIn(
    tenant: RequestTenant,
    request: Request,
    response: Response,
  ): Promise<BrowserSession | undefined> {
    const session = await this.of(tenant, request);
    if (!session)
      response.redirect(
        303,
        `${tenant.addresses.home}/login?returnTo=${encodeURIComponent(request.originalUrl)}`,
      );
    return session;
  }

  start(tenant: RequestTenant, response: Response, cookie: string): void {
    clearCookie(tenant, response, 'key');
    setCookie(tenant, response, 'session', cookie, LOGIN_LIMITS.browserSessionMs);
  }

  end(tenant: RequestTenant, response: Response): void {
    for (const purpose of ['session', 'key']) clearCookie(tenant, response, purpose);
  }
}
