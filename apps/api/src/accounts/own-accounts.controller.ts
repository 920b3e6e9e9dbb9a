import { Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { accountsPageOf } from '#libs/upstreams/accounts';
import { Public } from '../access/allow.js';
import { refuseIfSuspended } from '../access/suspension.js';
import { TextBody } from '../http/body-reader.js';
import { PageController } from '../http/page.filter.js';
import { html, sendPage } from '../http/page.js';
import { found, Problem } from '../http/problem.js';
import { remoteAddressOf } from '../http/remote-address.js';
import { BrowserSessions } from '../sessions/browser-sessions.js';
import { requireCsrfToken } from '../sessions/csrf.js';
import { Throttle } from '../sessions/throttle.js';
import { accountList, linkQuestion } from './account-pages.js';
import { keepAttempt, takeAttempt } from './link-attempts.js';
import { OwnAccountsService, type Linkable, type SignedIn } from './own-accounts.service.js';

const serverIn = ({ params }: Request): string =>
  found(/^[\w-]{1,40}$/.exec(String(params.server))?.[0], 'server');
/** Throws unless this person may change anything with it. */
function checkedForm(request: Request, { tenant, session }: SignedIn): URLSearchParams {
  const form = new URLSearchParams(String(request.body));
  requireCsrfToken(session, form.get('csrf'));
  refuseIfSuspended(tenant);
  return form;
}

@PageController('my-accounts')
export class OwnAccountsController {
  constructor(
    private readonly sessions: BrowserSessions,
    private readonly accounts: OwnAccountsService,
    private readonly throttle: Throttle,
  ) {}

  @Get()
  @Public()
  async list(@Req() request: Request, @Res() response: Response): Promise<void> {
    const person = await this.personOf(request, response);
    if (!person) return;
    const accounts = await this.accounts.list(person);
    sendPage(response, 200, 'Your linked accounts', accountList(person, accounts));
  }

  @Post()
  @Public()
  @TextBody()
  async unlink(@Req() request: Request, @Res() response: Response): Promise<void> {
    const person = await this.personOf(request, response);
    if (!person) return;
    await this.accounts.unlink(person, checkedForm(request, person).get('unlink') ?? '');
    response.redirect(303, accountsPageOf(person.tenant.addresses));
  }

  @Get('link/:server')
  @Public()
  async ask(@Req() request: Request, @Res() response: Response): Promise<void> {
    const person = await this.personOf(request, response);
    if (!person) return;
    const linkable = await this.linkableIn(request, person);
    const verb = linkable.wantedScopes.length > 0 ? 'Grant more access to' : 'Link';
    const title = `${verb} your account at ${linkable.server.name}?`;
    sendPage(response, 200, title, linkQuestion(person, linkable));
  }

  @Post('link/:server')
  @Public()
  @TextBody()
  async begin(@Req() request: Request, @Res() response: Response): Promise<void> {
    const person = await this.personOf(request, response);
    if (!person) return;
    checkedForm(request, person);
    const linkable = await this.linkableIn(request, person);
    const { url, attempt } = await this.accounts.begin(person, linkable);
    keepAttempt(person.tenant, linkable.server.name, response, attempt);
    response.redirect(303, url);
  }

  @Get('callback/:server')
  @Public()
  async finish(@Req() request: Request, @Res() response: Response): Promise<void> {
    const tenant = await this.sessions.tenantOf(request);
    const server = serverIn(request);
    const attempt = takeAttempt(tenant, server, request, response);
    // Not by way of signing in, which would carry the code along.
    const session = await this.sessions.of(tenant, request);
    if (!session) throw new Problem('unauthenticated', 'You are no longer signed in. Start again.');
    refuseIfSuspended(tenant);
    await this.throttle.spend('sign-ins', tenant, request);

    const { search } = new URL(request.originalUrl, tenant.addresses.home);
    const person = { tenant, session, address: remoteAddressOf(request) };
    const again = await this.accounts.finish(person, server, attempt, search);
    if (again) {
      keepAttempt(tenant, server, response, again.attempt);
      return response.redirect(303, again.url);
    }
    sendPage(
      response,
      200,
      `Your account at ${server} is linked`,
      html`<p>Go back to your application, and try again.</p>
        <p><a href="${accountsPageOf(tenant.addresses)}">Your linked accounts</a></p>`,
    );
  }

  private async personOf(request: Request, response: Response): Promise<SignedIn | undefined> {
    const tenant = await this.sessions.tenantOf(request);
    const session = await this.sessions.orSignIn(tenant, request, response);
    return session && { tenant, session, address: remoteAddressOf(request) };
  }

  private linkableIn(request: Request, person: SignedIn): Promise<Linkable> {
    const { for: holderId = person.session.personId, scope, sig } = request.query;
    const text = (value: unknown): string => (typeof value === 'string' ? value : '');
    return this.accounts.linkable(person, serverIn(request), {
      holderId: text(holderId).toLowerCase(),
      scope: text(scope),
      signature: text(sig),
    });
  }
}
