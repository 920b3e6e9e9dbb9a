import type { Request, Response } from 'express';
import { ACCOUNT_LIMITS, type Attempt } from '#libs/upstreams/accounts';
import { clip } from '#libs/base/json';
import { LoginRefused } from '#libs/auth/logins';
import { clearCookie, openTicket, readCookie, sealTicket, setCookie } from '../sessions/cookies.js';
import type { RequestTenant } from '../sessions/tenant-lookup.js';

/** What a browser keeps while it is away at a server's provider. Another browser has nothing to finish with. */
export interface LinkAttempt extends Attempt {
  readonly personId: string;
  readonly holderId: string;
  readonly binding: string;
  /** What the server has asked for in addition. */
  readonly wantedScopes?: readonly string[];
  /** Why it follows another. Neither reason comes twice. */
  readonly repeats?: 'as a new client' | 'for consent';
}

export interface Departure {
  readonly url: string;
  readonly attempt: LinkAttempt;
}

const placeOf = (server: string): string => `link-attempt/${server}`;
const cookieOf = (server: string): string => `link.${server}`;

export function keepAttempt(
  tenant: RequestTenant,
  server: string,
  response: Response,
  attempt: LinkAttempt,
): void {
  const sealed = sealTicket(tenant, placeOf(server), attempt, ACCOUNT_LIMITS.attemptMs);
  setCookie(tenant, response, cookieOf(server), sealed, ACCOUNT_LIMITS.attemptMs);
}

/** A wrong state leaves the attempt as it is, so that no other site can spoil it. */
export function takeAttempt(
  tenant: RequestTenant,
  server: string,
  request: Request,
  response: Response,
): LinkAttempt {
  const cookie = readCookie(tenant, request, cookieOf(server));
  const attempt = openTicket<LinkAttempt>(tenant, placeOf(server), cookie);
  const state = typeof request.query.state === 'string' ? request.query.state : '';
  if (attempt?.state !== state)
    throw new LoginRefused(
      'login_state_mismatch',
      'This attempt to link an account has expired, or was begun in another browser. Start again.',
      { claim: 'state', expected: attempt ? [attempt.state] : [], received: clip(state) },
    );
  clearCookie(tenant, response, cookieOf(server));
  return attempt;
}
