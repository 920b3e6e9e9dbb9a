import type { Request, Response } from 'express';
import { ACCOUNT_LIMITS, type Attempt } from '#libs/upstreams/accounts';
import { clip } from '#libs/base/json';
import { LoginRefused } from '#libs/auth/logins';
import {
  cookieName,
  cookieOptions,
  cookiesOf,
  openTicket,
  sealTicket,
} from '../sessions/cookies.js';
import type { WebSite } from '../sessions/tenant-lookup.js';

/** What a browser keeps while it is away at a server's provider. Another browser has nothing to finish with. */
export interface LinkAttempt extends Attempt {
  readonly personId: string;
  readonly holderId: string;
  readonly binding: string;
}

const placeOf = (server: string): string => `link-attempt/${server}`;
const cookieOf = (site: WebSite, server: string): string => cookieName(site, `link.${server}`);

export function keepAttempt(
  site: WebSite,
  server: string,
  response: Response,
  attempt: LinkAttempt,
): void {
  response.cookie(
    cookieOf(site, server),
    sealTicket(site, placeOf(server), attempt, ACCOUNT_LIMITS.attemptMs),
    cookieOptions(site, ACCOUNT_LIMITS.attemptMs),
  );
}

/** A wrong state leaves the attempt as it is, so that no other site can spoil it. */
export function takeAttempt(
  site: WebSite,
  server: string,
  request: Request,
  response: Response,
): LinkAttempt {
  const cookie = cookiesOf(request)[cookieOf(site, server)];
  const attempt = openTicket<LinkAttempt>(site, placeOf(server), cookie);
  const state = typeof request.query.state === 'string' ? request.query.state : '';
  if (attempt?.state !== state)
    throw new LoginRefused(
      'login_state_mismatch',
      'This attempt to link an account has expired, or was begun in another browser. Start again.',
      { claim: 'state', expected: attempt ? [attempt.state] : [], received: clip(state) },
    );
  response.clearCookie(cookieOf(site, server), cookieOptions(site));
  return attempt;
}
