import type { WebSocket } from 'ws';
import { LINK_WINDOW, MESSAGE_BYTES } from './frames.js';
import { Link, type LinkOptions } from './link.js';

/** For both ends. Compression would put credentials and a caller's text in one context. */
export const SOCKET_OPTIONS = {
  maxPayload: MESSAGE_BYTES,
  perMessageDeflate: false,
  autoPong: false,
} as const;

/** The close code that says that the socket's token no longer counts. */
export const TOKEN_REVOKED = 4401;
/** On a proxy's refusal of a socket, to tell it from what a load balancer says. */
export const REFUSAL_HEADER = 'gatehouse-refusal';

/** What is written and has not yet left this process. Sockets that share one share its limit. */
export interface Backlog {
  bytes: number;
}

/** Far more than the windows and a burst of heads come to, so only an end that does not read gets here. */
const BACKLOG_BYTES = 32 * 2 ** 20;
/** A socket below this is not the cause, and stays open. */
const USUAL_BACKLOG_BYTES = 1.5 * LINK_WINDOW;
/** About what it takes to hold one write, however short. */
const WRITE_BYTES = 512;
const GOODBYE_MS = 2000;

export function linkOver(
  socket: WebSocket,
  options?: LinkOptions,
  shared: Backlog = { bytes: 0 },
): Link {
  let own = 0;
  const write = (kind: 'send' | 'pong', data: Buffer): void => {
    if (own > USUAL_BACKLOG_BYTES && shared.bytes > BACKLOG_BYTES)
      return link.close('the other end does not read');
    const bytes = data.length + WRITE_BYTES;
    own += bytes;
    shared.bytes += bytes;
    const written = (): void => {
      own -= bytes;
      shared.bytes -= bytes;
    };
    if (kind === 'send') socket.send(data, written);
    else socket.pong(Buffer.from(data), undefined, written);
  };
  const link: Link = new Link(
    {
      send: (message) => write('send', message),
      close(fault) {
        if (fault !== undefined) return socket.terminate();
        socket.close(1000);
        setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
      },
    },
    options,
  );
  socket
    .on('message', (message: Buffer, isBinary) => {
      if (isBinary) link.receive(message);
      else link.close('a message is not binary');
    })
    .on('ping', (data) => {
      link.noteStray();
      if (!link.isClosed) write('pong', data);
    })
    .on('pong', () => link.noteStray())
    .on('error', ({ message }) => link.close(message))
    .on('close', (code) => link.close(code === 1000 ? undefined : 'the connection was cut'));
  return link;
}
