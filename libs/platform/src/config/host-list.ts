import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { isWithin, withoutBrackets, type Cidr } from './hosts.js';

/** An entry of `NO_PROXY`. With neither a domain nor a range, it covers every host. */
export interface HostPattern {
  /** It covers the names under it too. */
  readonly domain?: string;
  readonly range?: Cidr;
  /** Without one, every port. */
  readonly port?: number;
}

const NAME = /^[\w-]+(\.[\w-]+)*$/;

/** ipaddr.js would also read 10 and 10.1 as addresses. */
const isAddress = (text: string): boolean =>
  ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);

function rangeOf(text: string): Cidr | undefined {
  const [written = '', bits, ...more] = text.split('/');
  const bare = withoutBrackets(written);
  if (!isAddress(bare) || more.length > 0) return undefined;
  if (bits !== undefined)
    return ipaddr.isValidCIDR(`${bare}/${bits}`) ? ipaddr.parseCIDR(`${bare}/${bits}`) : undefined;
  const address = ipaddr.process(bare);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

export const entriesOf = (list = ''): string[] => list.split(/[\s,;]+/).filter(Boolean);

export function parseHostPattern(entry: string): HostPattern | undefined {
  const whole = rangeOf(entry);
  if (whole) return { range: whole };
  const [, host = '', digits] = /^(.*?)(?::(\d{1,5}))?$/.exec(entry) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (host === '*') return { port };
  const range = rangeOf(host);
  if (range) return { range, port };
  const name = host.replace(/^\*?\.|\.$/g, '');
  // domainToASCII would cut these off, and take a number for an address.
  if (/[/\\?#]|(^|\.)\d+$/.test(name)) return undefined;
  const domain = domainToASCII(name);
  return NAME.test(domain) ? { domain, port } : undefined;
}

export function isListed(patterns: readonly HostPattern[], host: string, port: number): boolean {
  const name = withoutBrackets(host).toLowerCase().replace(/\.$/, '');
  const address = isAddress(name) ? ipaddr.process(name) : undefined;
  return patterns.some(({ domain, range, port: only = port }) => {
    if (only !== port) return false;
    if (range) return address !== undefined && isWithin(address, range);
    return domain === undefined || name === domain || name.endsWith(`.${domain}`);
  });
}
