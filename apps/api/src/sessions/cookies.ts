import { parse } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import type { RequestTenant } from './tenant-lookup.js';

const isSecure = ({ addresses }: RequestTenant): boolean => addresses.home.startsWith('https:');

/** The prefix keeps a neighbouring host from planting one, and demands the path `/`. */
export const cookieName = (tenant: RequestTenant, purpose: string): string =>
  `${isSecure(tenant) ? '__Host-' : ''}gatehouse.${tenant.slug}.${purpose}`;

const cookieOptions = (tenant: RequestTenant, maxAge?: number): CookieOptions => ({
  httpOnly: true,
  sameSite: 'lax',
  secure: isSecure(tenant),
  path: isSecure(tenant) ? '/' : new URL(tenant.addresses.home).pathname,
  maxAge,
});

export const cookiesOf = (request: Request): Record<string, string | undefined> =>
  parse(request.headers.cookie ?? '');

export const readCookie = (tenant: RequestTenant, request: Request, purpose: string): string =>
  cookiesOf(request)[cookieName(tenant, purpose)] ?? '';

export function setCookie(
  tenant: RequestTenant,
  response: Response,
  purpose: string,
  value: string,
  lifeMs: number,
): void {
  response.cookie(cookieName(tenant, purpose), value, cookieOptions(tenant, lifeMs));
}

export function clearCookie(tenant: RequestTenant, response: Response, purpose: string): void {
  response.clearCookie(cookieName(tenant, purpose), cookieOptions(tenant));
}

/** A cookie's value that only Gatehouse can read or make, and that counts only at `place`. */
export function sealTicket(
  { keyring }: RequestTenant,
  place: string,
  ticket: object,
  lifeMs: number,
): string {
  const text = JSON.stringify({ ...ticket, until: Date.now() + lifeMs });
  return keyring.encrypt(text, place).toString('base64url');
}

/** Nothing for a cookie that is missing, forged or past its life. */
export function openTicket<Ticket>(
  { keyring }: RequestTenant,
  place: string,
  cookie: string,
): Ticket | undefined {
  try {
    const text = keyring.decrypt(Buffer.from(cookie, 'base64url'), place);
    const ticket = JSON.parse(text) as Ticket & { until: number };
    return ticket.until > Date.now() ? ticket : undefined;
  } catch {
    return undefined;
  }
}
