import { Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { recordEvent } from '#libs/audit';
import { Database } from '#libs/database';
import { clip } from '#libs/base/json';
import { LOGIN_LIMITS, MCP_SCOPE } from '#libs/auth/logins';
import { Public } from '../access/allow.js';
import { TextBody } from '../http/body-reader.js';
import { PageController } from '../http/page.filter.js';
import { sendPage } from '../http/page.js';
import { Problem } from '../http/problem.js';
import { BrowserSessions, type BrowserSession } from '../sessions/browser-sessions.js';
import { requireCsrfToken } from '../sessions/csrf.js';
import { consentQuestion, type Asking } from './consent-page.js';
import { OauthServers } from './oauth-servers.js';

@PageController('consent/:uid')
export class ConsentController {
  constructor(
    private readonly sessions: BrowserSessions,
    private readonly servers: OauthServers,
    private readonly database: Database,
  ) {}

  @Get()
  @Public()
  async ask(@Req() request: Request, @Res() response: Response): Promise<void> {
    const asking = await this.askingOf(request, response);
    const session = await this.sessions.orSignIn(asking.tenant, request, response);
    if (session)
      sendPage(
        response,
        200,
        `Let this application use ${asking.tenant.name}'s tools as you?`,
        consentQuestion(asking, session),
      );
  }

  @Post()
  @Public()
  @TextBody()
  async answer(@Req() request: Request, @Res() response: Response): Promise<void> {
    const asking = await this.askingOf(request, response);
    const session = await this.sessions.orSignIn(asking.tenant, request, response);
    if (!session) return;
    const form = new URLSearchParams(String(request.body));
    requireCsrfToken(session, form.get('csrf'));
    const result =
      form.get('answer') === 'allow'
        ? {
            login: { accountId: session.id },
            consent: { grantId: await this.grant(asking, session) },
          }
        : { error: 'access_denied', error_description: 'the person did not agree' };
    await asking.server.interactionFinished(request, response, result, {
      mergeWithLastSubmission: false,
    });
  }

  private async askingOf(request: Request, response: Response): Promise<Asking> {
    const tenant = await this.sessions.tenantOf(request);
    const server = await this.servers.of(tenant);
    const expired = new Problem(
      'invalid_request',
      'This request has expired, or was begun in another browser. Start again from the application.',
    );
    const { params, uid } = await server
      .interactionDetails(request, response)
      .catch((error: Error) => {
        throw error.name === 'SessionNotFound' ? expired : error;
      });
    const client = await server.Client.find(String(params.client_id));
    if (!client || uid !== request.params.uid) throw expired;
    return { tenant, server, params, client, resources: [params.resource].flat().map(String) };
  }

  private async grant(
    { tenant, server, params, client, resources }: Asking,
    session: BrowserSession,
  ): Promise<string> {
    const { clientId, clientName } = client;
    const grant = new server.Grant({ accountId: session.id, clientId });
    grant.addOIDCScope(String(params.scope));
    for (const resource of resources) grant.addResourceScope(resource, MCP_SCOPE);
    const grantId = await grant.save();
    const { RecordStore } = await import('./record-store.js');
    await new RecordStore('Client', tenant, this.database).keepFor(
      clientId,
      LOGIN_LIMITS.usedClientMs,
    );
    const detail = {
      grantId,
      loginId: session.id,
      clientId,
      clientName: clientName && clip(clientName),
      redirectUri: String(params.redirect_uri),
      resources,
    };
    await this.database.forTenant(tenant.id, (tx) =>
      recordEvent(tx, tenant.keyring, {
        type: 'oauth.granted',
        actor: session.personId,
        outcome: 'success',
        detail,
      }),
    );
    return grantId;
  }
}
