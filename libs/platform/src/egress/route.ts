import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isListed,
  withoutBrackets,
  type Cidr,
  type OutboundProxies,
  type OutboundProxy,
} from '#libs/platform/config';
import { addressRefusal } from './address.js';
import {
  CONNECT_TIMEOUT_MS,
  EgressRefused,
  findAddresses,
  literalRefusal,
  type FindAddresses,
} from './connect.js';
import { ProxyFailure } from './proxy-tunnel.js';

export interface EgressSettings {
  readonly egressAllow: readonly Cidr[];
  readonly outboundProxies: OutboundProxies | undefined;
}

export interface Endpoint {
  /** A name, or an address without brackets. */
  readonly host: string;
  readonly port: number;
  /** With `https`, Gatehouse itself checks the certificate. `tcp` is whatever a sandboxed server speaks. */
  readonly protocol: 'https' | 'http' | 'ws' | 'tcp';
}

export interface Route {
  /** Without one, the connection is direct. */
  readonly proxy?: OutboundProxy;
  /** The only addresses to connect to, in place of the name. */
  readonly addresses?: readonly string[];
}

export function endpointOf(url: Pick<URL, 'hostname' | 'port' | 'protocol'>): Endpoint {
  const secure = url.protocol === 'https:' || url.protocol === 'wss:';
  return {
    host: withoutBrackets(url.hostname),
    port: Number(url.port) || (secure ? 443 : 80),
    protocol: secure ? 'https' : url.protocol === 'ws:' ? 'ws' : 'http',
  };
}

/** Throws `ProxyFailure` if the way is a proxy that cannot be used. */
export function proxyFor(
  { host, port, protocol }: Endpoint,
  proxies: OutboundProxies | undefined,
): OutboundProxy | undefined {
  const isPlain = protocol === 'tcp' ? port === 80 : protocol !== 'https';
  const proxy = isPlain ? proxies?.http : proxies?.https;
  if (!proxy || isListed(proxy.direct, host, port)) return undefined;
  if ('fault' in proxy) throw new ProxyFailure(proxy.fault);
  return proxy;
}

/** The addresses, or why there are none. */
async function lookUp(name: string, find: FindAddresses): Promise<LookupAddress[] | string> {
  const done = new AbortController();
  try {
    const late = sleep(CONNECT_TIMEOUT_MS, 'ETIMEOUT', { signal: done.signal });
    const found = await Promise.race([find(name, {}), late]);
    return found.length > 0 ? found : 'ENODATA';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? 'ETIMEOUT';
  } finally {
    done.abort();
  }
}

/**
 * How to reach a host that a tenant chose. Throws `EgressRefused` or `ProxyFailure`.
 * A direct route is not judged here, but as it connects.
 */
export async function guardedRoute(
  to: Endpoint,
  { egressAllow, outboundProxies: proxies }: EgressSettings,
  find: FindAddresses = findAddresses,
): Promise<Route> {
  const { host, port } = to;
  const proxy = proxyFor(to, proxies);
  if (!proxies || !proxy) return {};
  const refusal = literalRefusal(host, egressAllow);
  if (refusal) throw refusal;
  if (isIP(host) || isListed(proxies.resolves, host, port)) return { proxy };

  const found = await lookUp(host, find);
  if (typeof found === 'string') {
    if (proxies.resolvesUnknown) return { proxy };
    throw new ProxyFailure(
      `the name ${host} cannot be found (${found}); if only the outbound proxy can resolve it, the operator must list it in GATEHOUSE_EGRESS_PROXY_RESOLVES`,
    );
  }
  // The proxy may have no IPv6.
  const addresses = found.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
  // Its other addresses stay out, or a tenant's name could lead around the proxy.
  const direct = addresses.filter((address) => isListed(proxy.direct, address, port));
  if (direct.length > 0) return { addresses: direct };
  const permitted = addresses.filter((address) => !addressRefusal(address, egressAllow));
  if (permitted.length === 0)
    throw new EgressRefused(host, addressRefusal(addresses[0] ?? '', egressAllow) ?? '');
  // Proxies filter by name. Given one, they may pick any of its addresses. If it then leads
  // somewhere new, the host there has no certificate for it.
  const byName = to.protocol === 'https' && permitted.length === addresses.length;
  return byName ? { proxy } : { proxy, addresses: permitted };
}
