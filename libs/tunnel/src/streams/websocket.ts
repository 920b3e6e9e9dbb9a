import type { WebSocket } from 'ws';
import { MESSAGE_BYTES } from './frames.js';
import { Link, type LinkOptions } from './link.js';

/** For both ends. Compression would put credentials and a caller's text in one context. */
export const SOCKET_OPTIONS = { maxPayload: MESSAGE_BYTES, perMessageDeflate: false } as const;

/** The close code that says that the socket's token no longer counts. */
export const TOKEN_REVOKED = 4401;
/** On a proxy's refusal of a socket, to tell it from what a load balancer says. Its value is the cause. */
export const REFUSAL_HEADER = 'gatehouse-refusal';

/** Far more than the windows and a burst of heads come to, so only an end that does not read gets here. */
const BACKLOG_BYTES = 32 * 2 ** 20;
const GOODBYE_MS = 2000;

export function linkOver(socket: WebSocket, options?: LinkOptions): Link {
  const link: Link = new Link(
    {
      send(message) {
        if (socket.bufferedAmount > BACKLOG_BYTES) link.close('the other end does not read');
        else socket.send(message);
      },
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
    .on('ping', () => {
      // Its pongs queue up too.
      if (socket.bufferedAmount > BACKLOG_BYTES) link.close('the other end does not read');
    })
    .on('error', ({ message }) => link.close(message))
    .on('close', (code) => link.close(code === 1000 ? undefined : 'the connection was cut'));
  return link;
}
