import type { IncomingHttpHeaders } from 'node:http';
import ipaddr from 'ipaddr.js';

export type Cidr = [ipaddr.IPv4 | ipaddr.IPv6, number];

export const isWithin = (address: Cidr[0], range: Cidr): boolean =>
  address.kind() === range[0].kind() && address.match(range);

interface HostRules {
  readonly local: boolean;
  readonly allowedHosts: readonly string[];
  readonly allowedOrigins: readonly string[];
}

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

export function isLoopback(host: string): boolean {
  const address = withoutBrackets(host);
  return (
    host === 'localhost' ||
    (ipaddr.isValid(address) && ipaddr.process(address).range() === 'loopback')
  );
}

/**
 * The guard against DNS rebinding and requests from other sites' pages. Rebinding needs a name
 * that the attacker owns, so `localhost` and literal addresses are always fine as a Host.
 */
export function unexpectedHostOrOrigin(
  headers: IncomingHttpHeaders,
  rules: HostRules,
): string | undefined {
  const host = (headers.host ?? '').toLowerCase().replace(/:\d+$/, '');
  if (
    !rules.allowedHosts.includes(host) &&
    host !== 'localhost' &&
    !ipaddr.isValid(withoutBrackets(host))
  ) {
    return 'the Host header is not a name of this service (see GATEHOUSE_ALLOWED_HOSTS)';
  }

  const { origin } = headers;
  if (origin === undefined || rules.allowedOrigins.includes(origin)) return undefined;
  if (rules.local && isLoopback(URL.parse(origin)?.hostname ?? '')) return undefined;
  return 'the Origin header is not allowed (see GATEHOUSE_ALLOWED_ORIGINS)';
}
