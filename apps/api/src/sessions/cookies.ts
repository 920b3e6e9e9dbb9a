import { parse } from 'cookie';
import type { CookieOptions, Request } from 'express';
import type { RequestTenant } from './tenant-lookup.js';

const isSecure = ({ addresses }: RequestTenant): boolean => addresses.home.startsWith('https:');

/** The prefix keeps a neighbouring host from planting one, and demands the path `/`. */
export const cookieName = (tenant: RequestTenant, purpose: string): string =>
  `${isSecure(tenant) ? '__Host-' : ''}gatehouse.${tenant.slug}.${purpose}`;

export const cookieOptions = (tenant: RequestTenant, maxAge?: number): CookieOptions => ({
  httpOnly: true,
  sameSite: 'lax',
  secure: isSecure(tenant),
  path: isSecure(tenant) ? '/' : new URL(tenant.addresses.home).pathname,
  maxAge,
});

export const cookiesOf = (request: Request): Record<string, string | undefined> =>
  parse(request.headers.cookie ?? '');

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
  cookie = '',
): Ticket | undefined {
  try {
    const text = keyring.decrypt(Buffer.from(cookie, 'base64url'), place);
    const ticket = JSON.parse(text) as Ticket & { until: number };
    return ticket.until > Date.now() ? ticket : undefined;
  } catch {
    return undefined;
  }
}
