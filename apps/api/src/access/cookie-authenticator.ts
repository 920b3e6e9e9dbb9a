import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Database, Member } from '#libs/database';
import { LOGIN_LIMITS } from '#libs/auth/logins';
import { BrowserSessions } from '../sessions/browser-sessions.js';
import {
  cookieName,
  cookieOptions,
  cookiesOf,
  openTicket,
  sealTicket,
} from '../sessions/cookies.js';
import { csrfTokenOf } from '../sessions/csrf.js';
import type { WebSite } from '../sessions/tenant-lookup.js';
import { KeyHolders } from './key-holders.js';

export interface Visitor {
  /** The member's, or the person's if they are none. */
  readonly id: string;
  readonly name: string;
  readonly member: Member | null;
  readonly credential: { readonly keyId: string } | { readonly loginId: string };
  readonly csrfToken: string;
}

const PLACE = 'key-session';

/** Who a browser's cookies name: the holder of a member's key, or else a person with a company login. */
@Injectable()
export class CookieAuthenticator {
  constructor(
    private readonly database: Database,
    private readonly keys: KeyHolders,
    private readonly sessions: BrowserSessions,
  ) {}

  async of(site: WebSite, request: Request): Promise<Visitor | undefined> {
    return (await this.byKey(site, request)) ?? this.byLogin(site, request);
  }

  /** The cookie only names the key, so no script can read the key, and it ends when the key does. */
  admitKey(site: WebSite, response: Response, keyId: string): void {
    const { browserSessionMs } = LOGIN_LIMITS;
    const sealed = sealTicket(site, PLACE, { keyId }, browserSessionMs);
    response.cookie(cookieName(site, 'key'), sealed, cookieOptions(site, browserSessionMs));
  }

  private async byKey(site: WebSite, request: Request): Promise<Visitor | undefined> {
    const cookie = cookiesOf(request)[cookieName(site, 'key')] ?? '';
    const ticket = openTicket<{ keyId: string }>(site, PLACE, cookie);
    if (!ticket) return undefined;
    const member = (await this.keys.find(site.id, { id: ticket.keyId }))?.member;
    if (!member) return undefined;
    const credential = { keyId: ticket.keyId };
    return {
      id: member.id,
      name: member.email,
      member,
      credential,
      csrfToken: csrfTokenOf(cookie),
    };
  }

  private async byLogin(site: WebSite, request: Request): Promise<Visitor | undefined> {
    const session = await this.sessions.of(site, request);
    if (!session) return undefined;
    const { id: loginId, personId, identity, csrfToken } = session;
    const member = await this.database.forTenant(site.id, ({ manager, tenantId }) =>
      manager.findOneBy(Member, { tenantId, personId }),
    );
    const id = member?.id ?? personId;
    return { id, name: identity.name, member, credential: { loginId }, csrfToken };
  }
}
