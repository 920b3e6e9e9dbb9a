import type { Socket } from 'node:net';
import { Agent, type Dispatcher } from 'undici';
import type { OutboundProxies } from '#libs/platform/config';
import { openGuarded, openTrusted } from './open-socket.js';
import { endpointOf, type EgressSettings, type Endpoint } from './route.js';
import { tlsStarter, type StartTls } from './start-tls.js';

export type { EgressSettings };

const at = (host: string, port: number, secure: boolean): Endpoint => ({
  host,
  port,
  protocol: secure ? 'https' : 'http',
});

/** For hosts that a tenant chose. */
export const guardedAgent = (settings: EgressSettings, startTls?: StartTls): Dispatcher =>
  agentOver((...to) => openGuarded(at(...to), settings), startTls);

/** For hosts that the operator, or the user of a command, chose. `timeoutMs` bounds a silence. */
export const trustedAgent = (proxies: OutboundProxies | undefined, timeoutMs = 0): Dispatcher =>
  agentOver((...to) => openTrusted(at(...to), proxies), undefined, timeoutMs);

/** Speaks HTTP over the sockets that `open` gives. */
export function agentOver(
  open: (host: string, port: number, secure: boolean) => Promise<Socket>,
  startTls: StartTls = tlsStarter(),
  // Streams stay open and tools run long, so most callers set their own deadlines.
  timeoutMs = 0,
): Dispatcher {
  return new Agent({
    headersTimeout: timeoutMs,
    bodyTimeout: timeoutMs,
    connect(options, callback) {
      const { host, port, protocol } = endpointOf(options);
      const secure = protocol === 'https';
      open(host, port, secure)
        .then((httpSocket) => {
          if (secure) startTls({ ...options, httpSocket }, callback);
          else callback(null, httpSocket);
        })
        .catch((error: unknown) => callback(error as Error, null));
    },
  });
}
