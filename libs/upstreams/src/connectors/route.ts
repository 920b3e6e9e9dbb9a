import { ServerFailure } from '#libs/mcp';
import type { Signal } from '#libs/base/hot-path';
import type { Answer, Hop, SendHop } from '#libs/platform/egress';
import { offerOf, requestOver } from '#libs/tunnel/http';
import { NotTaken, UNANSWERED_MS, type ConnectorName, type Tunnels } from '#libs/tunnel/routing';
import type { Stream } from '#libs/tunnel/streams';

const LOOK_EVERY_MS = 50;

const WORDS: Readonly<Record<NotTaken['reason'], (origin: string) => string>> = {
  absent: () => 'is not connected',
  silent: () => `did not answer within ${UNANSWERED_MS / 1000} s`,
  busy: () => 'has too many requests under way',
  notAllowed: (origin) => `does not allow ${origin}; add it to its --allow`,
  unsupported: () => 'does not take HTTP requests',
};

/**
 * Sends each request through a connector, and never directly. An event stream would keep a connector
 * or a proxy from stopping, so it is then ended as soon as `mayEnd` says so.
 */
export function routeThrough(
  tunnels: Tunnels,
  connector: ConnectorName,
  mayEnd: (hop: Hop) => boolean = () => false,
): SendHop {
  return async (hop) => {
    let stream: Stream;
    // Its link may close between the acceptance and here, and then nothing was sent.
    do stream = await offer(tunnels, connector, hop.origin, hop.signal);
    while (stream.destroyed);
    const answer = await requestOver(stream, hop);
    if (isEventStream(answer)) endWhenDraining(stream, () => mayEnd(hop));
    return answer;
  };
}

/** Asks the connector, and sends nothing. Rejects with a `ServerFailure` if it cannot be asked. */
export async function connectorAllows(
  tunnels: Tunnels,
  connector: ConnectorName,
  origin: string,
): Promise<boolean> {
  try {
    (await offer(tunnels, connector, origin)).destroy();
    return true;
  } catch (error) {
    const { cause } = error as Error;
    if (cause instanceof NotTaken && cause.reason === 'notAllowed') return false;
    throw error;
  }
}

function offer(
  tunnels: Tunnels,
  connector: ConnectorName,
  origin: string,
  signal?: Signal,
): Promise<Stream> {
  return tunnels.offer(connector, offerOf(origin), signal).catch((cause: unknown) => {
    if (!(cause instanceof NotTaken)) throw cause;
    const words = `the connector ${connector.name} ${WORDS[cause.reason](origin)}`;
    throw new ServerFailure('not_run', words, { cause });
  });
}

const isEventStream = ({ headers }: Answer): boolean =>
  /^\s*text\/event-stream/i.test(String(headers['content-type']));

function endWhenDraining(stream: Stream, mayEnd: () => boolean): void {
  const watch = (): void => {
    const timer = setInterval(() => {
      if (mayEnd()) stream.destroy(new Error('its connector or proxy is stopping'));
      if (stream.destroyed) clearInterval(timer);
    }, LOOK_EVERY_MS).unref();
  };
  if (stream.isDraining) watch();
  else stream.once('draining', watch);
}
