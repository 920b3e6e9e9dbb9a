import { isIP, type Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { OutboundProxies, OutboundProxy } from '#libs/platform/config';
import { directConnect, findAddresses, guardedConnect, type FindAddresses } from './connect.js';
import { ForwardingSocket } from './forwarding-socket.js';
import {
  authorityOf,
  connectToProxy,
  openTunnel,
  ProxyFailure,
  wantsCredentials,
} from './proxy-tunnel.js';
import { guardedRoute, proxyFor, type EgressSettings, type Endpoint } from './route.js';

const MAX_ADDRESSES = 3;
const TRUSTED_TIMEOUT_MS = 10_000;

/** Plain http hosts to which a proxy opens no tunnel. Asking each time would fill its log with refusals. */
const forwarded = new LRUCache<string, { withPassword: boolean }>({ max: 1000, ttl: 300_000 });

const isForbidden = (error: unknown): error is ProxyFailure =>
  error instanceof ProxyFailure && [400, 403, 405, 501].includes(error.status ?? 0);

/** Opens every connection to a host that a tenant chose, whether for HTTP or for a sandboxed server. */
export async function openGuarded(
  to: Endpoint,
  settings: EgressSettings,
  find: FindAddresses = findAddresses,
): Promise<Socket> {
  const { proxy, addresses } = await guardedRoute(to, settings, find);
  if (!proxy) {
    const found = addresses?.map((address) => ({ address, family: isIP(address) }));
    const { host, port } = to;
    return guardedConnect(
      host,
      port,
      settings.egressAllow,
      found ? () => Promise.resolve(found) : find,
    );
  }
  return addresses ? byAddress(proxy, to, addresses.slice(0, MAX_ADDRESSES)) : asWritten(proxy, to);
}

/** Opens a connection to a host that the operator, or the user of a command, chose. No guard applies. */
export async function openTrusted(
  to: Endpoint,
  proxies: OutboundProxies | undefined,
): Promise<Socket> {
  const proxy = proxyFor(to, proxies);
  return proxy
    ? asWritten(proxy, to)
    : directConnect(to.host, to.port, { timeoutMs: TRUSTED_TIMEOUT_MS });
}

/** Even plain http tries a tunnel first, since only there can no answer of the proxy pass for the host's. */
async function asWritten(
  proxy: OutboundProxy,
  { host, port, protocol }: Endpoint,
): Promise<Socket> {
  if (protocol !== 'http') return openTunnel(proxy, host, port);
  const authority = authorityOf(host, port);
  const key = `${proxy.host} ${proxy.port} ${authority}`;
  let known = forwarded.get(key);
  if (!known) {
    try {
      return await openTunnel(proxy, host, port);
    } catch (error) {
      if (!isForbidden(error)) throw error;
      known = { withPassword: await keepsPassword(proxy, error, host, port) };
      forwarded.set(key, known);
    }
  }
  const way = known.withPassword ? proxy : { ...proxy, authorization: undefined };
  return new ForwardingSocket(await connectToProxy(way), way, authority) as unknown as Socket;
}

/** A tinyproxy that wants no password forwards one to the host. One that wants it asks before it applies its rules. */
async function keepsPassword(
  proxy: OutboundProxy,
  refusal: ProxyFailure,
  host: string,
  port: number,
): Promise<boolean> {
  if (!proxy.authorization || !refusal.software?.startsWith('tinyproxy')) return true;
  try {
    (await openTunnel({ ...proxy, authorization: undefined }, host, port)).destroy();
    return false;
  } catch (error) {
    if (!(error instanceof ProxyFailure && error.status)) throw error;
    return wantsCredentials(error.status);
  }
}

/**
 * Only a tunnel will do. Asked to forward a request to an address, Squid and tinyproxy put it in place
 * of the `Host` header, and the request and its credentials would go to another site there.
 */
async function byAddress(
  proxy: OutboundProxy,
  to: Endpoint,
  [address = '', ...others]: readonly string[],
): Promise<Socket> {
  try {
    return await openTunnel(proxy, address, to.port, authorityOf(to.host, to.port));
  } catch (error) {
    if (isForbidden(error))
      throw new ProxyFailure(
        `${error.message}; it was asked for a tunnel to the checked address, so the operator must allow that, or list the name in NO_PROXY or GATEHOUSE_EGRESS_PROXY_RESOLVES`,
        error.status,
      );
    const isDown = error instanceof ProxyFailure && (error.status ?? 0) >= 500;
    if (isDown && others.length > 0) return byAddress(proxy, to, others);
    throw error;
  }
}
