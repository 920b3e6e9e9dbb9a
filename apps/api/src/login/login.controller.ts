import { Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { LRUCache } from 'lru-cache';
import { clip } from '#libs/base/json';
import { describeError } from '#libs/platform/log';
import {
  discoverProvider,
  LOGIN_LIMITS,
  LoginRefused,
  ProviderDown,
  type Attempt,
} from '#libs/auth/logins';
import { Public } from '../access/allow.js';
import { CookieAuthenticator } from '../access/cookie-authenticator.js';
import { PageController } from '../http/page.filter.js';
import { html, sendPage } from '../http/page.js';
import { Problem } from '../http/problem.js';
import { remoteAddressOf } from '../http/remote-address.js';
import { BrowserSessions } from '../sessions/browser-sessions.js';
import {
  clearCookie,
  cookieName,
  cookiesOf,
  openTicket,
  readCookie,
  sealTicket,
  setCookie,
} from '../sessions/cookies.js';
import { TenantLookup, type RequestTenant } from '../sessions/tenant-lookup.js';
import { Throttle } from '../sessions/throttle.js';

interface Away extends Attempt {
  readonly returnTo: string;
}

const NOT_REFRESHABLE = html`<p>
  The provider gave no refresh token, so you will have to sign in again within 15 minutes. An owner
  can change that in the settings of company login.
</p>`;
const PLACE = 'login-attempt';
/** Each attempt has a cookie, since a client may open a tab for each server. They must not pile up. */
const MAX_ATTEMPTS = 8;

const attemptCookie = (state: string): string => `attempt.${state}`;

function statesIn(tenant: RequestTenant, request: Request): string[] {
  const prefix = cookieName(tenant, attemptCookie(''));
  return Object.keys(cookiesOf(request))
    .filter((name) => name.startsWith(prefix))
    .map((name) => name.slice(prefix.length))
    .filter((state) => /^[\w-]{1,64}$/.test(state));
}

@PageController('login')
export class LoginController {
  private readonly reachable = new LRUCache<string, true>({ max: 1000, ttl: 1000 });

  constructor(
    private readonly tenants: TenantLookup,
    private readonly sessions: BrowserSessions,
    private readonly cookies: CookieAuthenticator,
    private readonly throttle: Throttle,
  ) {}

  @Get()
  @Public()
  async begin(@Req() request: Request, @Res() response: Response): Promise<void> {
    const tenant = await this.sessions.tenantOf(request);
    await this.throttle.spend('sign-ins', tenant, request);
    const returnTo = returnToOf(tenant, request.query.returnTo);
    // The provider sends the browser back to the public address, so its cookie must be set there.
    const { home } = tenant.addresses;
    if (request.headers.host !== new URL(home).host && !('moved' in request.query))
      return response.redirect(303, `${home}/login?moved&returnTo=${encodeURIComponent(returnTo)}`);
    await this.requireReachable(tenant.loginProvider?.issuer ?? '');

    const { url, attempt } = await this.tenants.logins
      .providerOf(tenant)
      .begin(tenant.addresses.callback);
    const away: Away = { ...attempt, returnTo };
    const sealed = sealTicket(tenant, PLACE, away, LOGIN_LIMITS.attemptMs);
    for (const state of statesIn(tenant, request).slice(0, 1 - MAX_ATTEMPTS))
      clearCookie(tenant, response, attemptCookie(state));
    setCookie(tenant, response, attemptCookie(attempt.state), sealed, LOGIN_LIMITS.attemptMs);
    response.redirect(303, url);
  }

  @Get('callback')
  @Public()
  async finish(@Req() request: Request, @Res() response: Response): Promise<void> {
    const tenant = await this.sessions.tenantOf(request);
    await this.throttle.spend('sign-ins', tenant, request);
    const callback = new URL(tenant.addresses.callback);
    callback.search = new URL(request.originalUrl, callback).search;
    const away = attemptFor(tenant, request, callback.searchParams.get('state') ?? '');
    clearCookie(tenant, response, attemptCookie(away.state));

    const { logins } = this.tenants;
    const answer = await logins.providerOf(tenant).finish(callback, away);
    this.sessions.start(
      tenant,
      response,
      await logins.begin(tenant, answer, remoteAddressOf(request)),
    );
    response.redirect(303, away.returnTo);
  }

  @Get('done')
  @Public()
  async done(@Req() request: Request, @Res() response: Response): Promise<void> {
    const tenant = await this.sessions.tenantOf(request);
    const session = await this.sessions.of(tenant, request);
    if (!session)
      throw new Problem(
        'unauthenticated',
        'You are not signed in. The browser may be refusing cookies.',
      );
    const isMember = (await this.cookies.of(tenant, request))?.member;
    const link = html`<p><a href="/console/${tenant.slug}">Open the console</a></p>`;
    sendPage(
      response,
      200,
      'You are signed in',
      html`<p>${tenant.name} knows you as ${session.identity.name}.</p>
        ${session.answer.refreshToken ? '' : NOT_REFRESHABLE} ${isMember ? link : ''}`,
    );
  }

  /** So that people read what is wrong here, and not a browser's error. */
  private async requireReachable(issuer: string): Promise<void> {
    if (this.reachable.has(issuer)) return;
    await discoverProvider(this.tenants.egress, issuer).catch((error: unknown) => {
      throw new ProviderDown(describeError(error));
    });
    this.reachable.set(issuer, true);
  }
}

function returnToOf(
  { addresses: { home } }: RequestTenant,
  wanted: unknown = `${home}/login/done`,
): string {
  const url = typeof wanted === 'string' ? URL.parse(wanted, home) : null;
  if (url?.origin === new URL(home).origin && url.href.length <= 1000) return url.href;
  throw new Problem(
    'invalid_request',
    'returnTo must be a page of Gatehouse, in at most 1,000 characters.',
  );
}

function attemptFor(tenant: RequestTenant, request: Request, state: string): Away {
  const away = openTicket<Away>(tenant, PLACE, readCookie(tenant, request, attemptCookie(state)));
  if (away?.state === state) return away;
  const mismatch = {
    claim: 'state',
    expected: statesIn(tenant, request).slice(0, MAX_ATTEMPTS),
    received: clip(state),
  };
  throw new LoginRefused(
    'login_state_mismatch',
    'This sign-in has expired, or was begun in another browser. Start again.',
    mismatch,
  );
}
