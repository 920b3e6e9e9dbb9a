import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { USER_AGENT, type OutboundProxy } from '#libs/platform/config';
import { CONNECT_TIMEOUT_MS, directConnect } from './connect.js';

/** Some callers give up after `CONNECT_TIMEOUT_MS` too, and would not say that it was the proxy. */
const PROXY_TIMEOUT_MS = CONNECT_TIMEOUT_MS - 500;

/** The way through the outbound proxy failed, and nothing was sent to the host. */
export class ProxyFailure extends Error {
  constructor(
    message: string,
    /** What the proxy answered, if it did. */
    readonly status?: number,
    /** The `Server` header of that answer. */
    readonly software?: string,
  ) {
    super(message);
  }
}

export const authorityOf = (host: string, port: number): string =>
  `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;

/** Tenants read this, so it has neither the proxy's address nor its words. */
export const nameOf = ({ variable }: OutboundProxy): string => `the outbound proxy in ${variable}`;

/** tinyproxy answers 401 to a wrong password. */
export const wantsCredentials = (status?: number): boolean => status === 407 || status === 401;

export function refusalBy(
  proxy: OutboundProxy,
  status: number,
  target: string,
  software?: string,
): ProxyFailure {
  const ofCredentials = proxy.authorization ? 'refused its credentials' : 'wants credentials';
  const what = wantsCredentials(status)
    ? ofCredentials
    : `${status >= 500 ? 'could not reach' : 'refused to connect to'} ${target}`;
  return new ProxyFailure(`${nameOf(proxy)} ${what} (HTTP ${status})`, status, software);
}

/** Node's messages would hold the proxy's address. */
const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? 'unknown cause';

async function startTls(
  socket: Socket,
  proxy: OutboundProxy,
  signal: AbortSignal,
): Promise<Socket> {
  const { host } = proxy;
  const servername = isIP(host) ? undefined : host;
  const secured = connectTls({ socket, host, servername, rejectUnauthorized: true });
  secured.on('error', () => undefined);
  await once(secured, 'secureConnect', { signal }).catch((error: unknown) => {
    secured.destroy();
    const hint = /CERT|SIGNATURE/.test(codeOf(error))
      ? 'has a certificate that is not valid, or whose authority is not in NODE_EXTRA_CA_CERTS'
      : 'did not complete a TLS handshake, so its address may have to start with http://';
    throw new ProxyFailure(`${nameOf(proxy)} ${hint} (${codeOf(error)})`);
  });
  return secured;
}

/** The operator chose the proxy, so it may have any address. `use` has what is left of the time. */
export async function connectToProxy(
  proxy: OutboundProxy,
  use?: (socket: Socket, signal: AbortSignal) => Promise<void>,
): Promise<Socket> {
  const late = new AbortController();
  // After a busy spell timers run first, so an answer that is there gets its turn.
  let giveUp: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => (giveUp = setImmediate(() => late.abort())), PROXY_TIMEOUT_MS);
  let socket: Socket | undefined;
  try {
    socket = await directConnect(proxy.host, proxy.port, { signal: late.signal });
    if (proxy.secure) socket = await startTls(socket, proxy, late.signal);
    await use?.(socket, late.signal);
    return socket;
  } catch (error) {
    socket?.destroy();
    if (late.signal.aborted)
      throw new ProxyFailure(`${nameOf(proxy)} did not answer within ${PROXY_TIMEOUT_MS / 1000} s`);
    if (error instanceof ProxyFailure) throw error;
    const what = socket ? 'did not answer as an HTTP proxy' : 'cannot be reached';
    throw new ProxyFailure(`${nameOf(proxy)} ${what} (${codeOf(error)})`);
  } finally {
    clearTimeout(timer);
    clearImmediate(giveUp);
  }
}

/** A socket that leads to `host`. Errors say `target`, as a tenant may not learn the address behind a name. */
export function openTunnel(
  proxy: OutboundProxy,
  host: string,
  port: number,
  target = authorityOf(host, port),
): Promise<Socket> {
  const path = authorityOf(host, port);
  const headers = {
    host: path,
    connection: 'keep-alive',
    'user-agent': USER_AGENT,
    ...(proxy.authorization && { 'proxy-authorization': proxy.authorization }),
  };
  return connectToProxy(proxy, async (socket, signal) => {
    const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket });
    asking.on('error', () => undefined).end();
    const [
      {
        statusCode = 0,
        headers: { server },
      },
      ,
      early,
    ] = (await once(asking, 'connect', { signal })) as [IncomingMessage, Socket, Buffer];
    if (statusCode < 200 || statusCode > 299)
      throw refusalBy(proxy, statusCode, target, server?.toString());
    // A host that speaks first, as MySQL does, may have been heard along with the proxy.
    if (early.length > 0) socket.unshift(early);
  });
}
