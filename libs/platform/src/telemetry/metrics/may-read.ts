import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback, unexpectedHostOrOrigin, type Settings } from '#libs/platform/config';
import { VIA } from '#libs/platform/egress';

const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer');

/**
 * A tenant's URL may lead here wherever egress allows this address. So every process marks the GETs
 * that it sends for tenants, which also covers redirects, other names and other replicas' ports.
 */
export function isFromTenant(headers: IncomingHttpHeaders, settings: Settings): boolean {
  if (headers.via?.includes(VIA)) return true;
  // A page in the operator's browser reaches loopback by DNS rebinding. Elsewhere scrapers use any name.
  return (
    isLoopback(settings.metricsHost) && unexpectedHostOrOrigin(headers, settings) !== undefined
  );
}

export function hasToken(headers: IncomingHttpHeaders, { metricsToken }: Settings): boolean {
  if (metricsToken === undefined) return true;
  const [, given = ''] = /^bearer +(.*)$/i.exec(headers.authorization ?? '') ?? [];
  return timingSafeEqual(digestOf(given), digestOf(metricsToken));
}
