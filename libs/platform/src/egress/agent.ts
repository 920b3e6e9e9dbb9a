import type { Socket } from 'node:net';
import { Agent, type Dispatcher } from 'undici';
import type { Cidr } from '#libs/platform/config';
import { guardedConnect } from './connect.js';
import { tlsStarter, type StartTls } from './start-tls.js';

export interface EgressSettings {
  readonly egressAllow: readonly Cidr[];
}

export function guardedAgent(
  { egressAllow }: EgressSettings,
  startTls: StartTls = tlsStarter(),
): Dispatcher {
  return agentOver((host, port) => guardedConnect(host, port, egressAllow), startTls);
}

/** Speaks HTTP over the sockets that `open` gives. */
export function agentOver(
  open: (host: string, port: number, secure: boolean) => Promise<Socket>,
  startTls: StartTls = tlsStarter(),
): Dispatcher {
  return new Agent({
    // Streams stay open and tools run long, so callers set their own deadlines.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(options, callback) {
      const secure = options.protocol === 'https:';
      open(options.hostname, Number(options.port) || (secure ? 443 : 80), secure)
        .then((httpSocket) => {
          if (secure) startTls({ ...options, httpSocket }, callback);
          else callback(null, httpSocket);
        })
        .catch((error: unknown) => callback(error as Error, null));
    },
  });
}
