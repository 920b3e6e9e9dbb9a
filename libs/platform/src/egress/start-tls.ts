import { createSecureContext, type TLSSocket } from 'node:tls';
import { buildConnector } from 'undici';
import { CONNECT_TIMEOUT_MS } from './connect.js';
import { noteTlsError, type TlsStage } from './tls-failure.js';

/** Starts TLS on `httpSocket`, which is already connected to the host, directly or through a proxy. */
export type StartTls = buildConnector.connector;

/** In PEM. With `ca`, no other CA is trusted. */
export interface Certificates {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

const VERDICT_MARGIN_MS = 50;

/** Each keeps its own TLS sessions, so none is resumed under other certificates. */
export function tlsStarter({ ca, cert, key }: Certificates = {}): StartTls {
  const connect = buildConnector({
    // An issuing CA is enough without its root, as it is for curl.
    ...((ca ?? cert) && {
      secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: Boolean(ca) }),
    }),
    timeout: CONNECT_TIMEOUT_MS,
    rejectUnauthorized: true,
  });
  return (options, callback) => {
    const started = performance.now();
    const noted = (error: Error, stage: TlsStage): Error =>
      noteTlsError(error, { stage, hasCa: Boolean(ca), cert });
    connect(options, (error, connected) => {
      if (error) return callback(noted(error, 'handshake'), null);
      const socket = connected as TLSSocket;
      if (!isVerdictPending(socket)) return callback(null, socket);
      awaitVerdict(socket, performance.now() - started + VERDICT_MARGIN_MS, (refusal) => {
        if (refusal) return callback(noted(refusal, 'certificate'), null);
        socket.prependListener('error', (late: Error) => {
          if (socket.bytesRead === 0) noted(late, 'first request');
        });
        callback(null, socket);
      });
    });
  };
}

/** A client learns the server's signature algorithms only from a request for its certificate. */
const isVerdictPending = (socket: TLSSocket): boolean =>
  socket.getProtocol() === 'TLSv1.3' && socket.getSharedSigalgs().length > 0;

/**
 * In TLS 1.3 the client's handshake ends before the server has judged its certificate. A request
 * sent at once would be lost in a refusal, and nobody could say that it did not run. So it waits
 * for the session ticket that follows an acceptance or, as some servers send none, for a round trip.
 */
function awaitVerdict(socket: TLSSocket, ms: number, done: (refusal?: Error) => void): void {
  let isSettled = false;
  const settle = (refusal?: Error): void => {
    if (isSettled) return;
    isSettled = true;
    clearTimeout(timer);
    socket.off('session', accept).off('end', closed).off('error', settle);
    if (refusal) socket.destroy();
    done(refusal);
  };
  // Not from within OpenSSL's callback, nor before what arrived in a busy spell has been read.
  const accept = (): void => void setImmediate(settle);
  const closed = (): void =>
    settle(Object.assign(new Error('the other side closed'), { code: 'ECONNRESET' }));
  const timer = setTimeout(accept, ms);
  socket.on('session', accept).on('end', closed).on('error', settle);
}
