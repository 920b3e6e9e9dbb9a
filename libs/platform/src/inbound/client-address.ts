import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { isWithin, type Cidr } from '#libs/platform/config';

/** Some balancers add the client's port. */
const withoutPort = (hop: string): string =>
  hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');

/** The nearest hop that is not a trusted balancer. What stands before it, the client may have written. */
export function clientAddress(
  { socket, headers }: IncomingMessage,
  trusted: readonly Cidr[],
): string {
  let address = socket.remoteAddress ?? '';
  if (trusted.length === 0 || !address) return address;
  const hops = String(headers['x-forwarded-for'] ?? '').split(',');
  while (trusted.some((range) => isWithin(ipaddr.process(address), range))) {
    const before = withoutPort(hops.pop() ?? '');
    if (!isIP(before) || !ipaddr.isValid(before) || before.includes('%')) break;
    address = before;
  }
  return address;
}
