import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { LOGIN_LIMITS, LoginRefused, type Confirmed } from '#libs/auth/logins';
import { cookieName, cookieOptions, cookiesOf } from './cookies.js';
import { csrfTokenOf } from './csrf.js';
import { TenantLookup, type WebSite } from './tenant-lookup.js';

export interface BrowserSession extends Confirmed {
  /** Other sites can make a browser send the cookie, but cannot read this. */
  readonly csrfToken: string;
}

/** Who is signed in, in the browser that sent a request. */
@Injectable()
export class BrowserSessions {
  constructor(private readonly tenants: TenantLookup) {}

  /** A tenant that does not exist looks like one without a provider. */
  async siteOf(request: Request): Promise<WebSite> {
    const site = await this.tenants.find(String(request.params.slug));
    if (site?.loginProvider) return site;
    throw new LoginRefused('login_not_set_up', 'Company login is not set up here.');
  }

  async of(site: WebSite, request: Request): Promise<BrowserSession | undefined> {
    const cookie = cookiesOf(request)[cookieName(site, 'session')];
    const login = cookie && (await this.tenants.logins.ofBrowser(site, cookie));
    return login ? { ...login, csrfToken: csrfTokenOf(cookie) } : undefined;
  }

  /** Without a session, the browser is sent to sign in and then back here. */
  async orSignIn(
    site: WebSite,
    request: Request,
    response: Response,
  ): Promise<BrowserSession | undefined> {
    const session = await this.of(site, request);
    if (!session)
      response.redirect(
        303,
        `${site.addresses.home}/login?returnTo=${encodeURIComponent(request.originalUrl)}`,
      );
    return session;
  }

  start(site: WebSite, response: Response, cookie: string): void {
    response.clearCookie(cookieName(site, 'key'), cookieOptions(site));
    response.cookie(
      cookieName(site, 'session'),
      cookie,
      cookieOptions(site, LOGIN_LIMITS.browserSessionMs),
    );
  }

  end(site: WebSite, response: Response): void {
    for (const purpose of ['session', 'key'])
      response.clearCookie(cookieName(site, purpose), cookieOptions(site));
  }
}
