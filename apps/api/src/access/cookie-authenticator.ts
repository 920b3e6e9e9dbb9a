import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Database, Member } from '#libs/database';
import { LOGIN_LIMITS } from '#libs/auth/logins';
import { BrowserSessions } from '../sessions/browser-sessions.js';
import { openTicket, readCookie, sealTicket, setCookie } from '../sessions/cookies.js';
import { csrfTokenOf } from '../sessions/csrf.js';
import type { RequestTenant } from '../sessions/tenant-lookup.js';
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

  async of(tenant: RequestTenant, request: Request): Promise<Visitor | undefined> {
    return (await this.byKey(tenant, request)) ?? this.byLogin(tenant, request);
  }

  /** The cookie only names the key, so no script can read the key, and it ends when the key does. */
  admitKey(tenant: RequestTenant, response: Response, keyId: string): void {
    const { browserSessionMs } = LOGIN_LIMITS;
    const sealed = sealTicket(tenant, PLACE, { keyId }, browserSessionMs);
    setCookie(tenant, response, 'key', sealed, browserSessionMs);
  }

  async byKey(tenant: RequestTenant, request: Request): Promise<Visitor | undefined> {
    const cookie = readCookie(tenant, request, 'key');
    const ticket = openTicket<{ keyId: string }>(tenant, PLACE, cookie);
    if (!ticket) return undefined;
    const member = (await this.keys.find(tenant.id, { id: ticket.keyId }))?.member;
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

  private async byLogin(tenant: RequestTenant, request: Request): Promise<Visitor | undefined> {
    const session = await this.sessions.of(tenant, request);
    if (!session) return undefined;
    const { id: loginId, personId, identity, csrfToken } = session;
    const member = await this.database.forTenant(tenant.id, ({ manager, tenantId }) =>
      manager.findOneBy(Member, { tenantId, personId }),
    );
    const id = member?.id ?? personId;
    return { id, name: identity.name, member, credential: { loginId }, csrfToken };
  }
}
