import { ServerFailure } from '#libs/mcp';
import { describeSize } from '#libs/base/units';
import type { Answer, Hop, SendHop } from '#libs/platform/egress';
import { offerOf, requestOver } from '#libs/tunnel/http';
import { NotTaken, UNANSWERED_MS, type ConnectorName, type Tunnels } from '#libs/tunnel/routing';
import type { Stream } from '#libs/tunnel/streams';

const LOOK_EVERY_MS = 50;
/** More than servers take. A caller's arguments may become headers, and those are under no flow control. */
const HEADER_BYTES = 64 * 2 ** 10;

const WORDS: Readonly<Record<NotTaken['reason'], (origin: string) => string>> = {
  absent: () => 'is not connected',
  silent: () => `did not answer within ${UNANSWERED_MS / 1000} s`,
  busy: () => 'has too many requests under way',
  notAllowed: (origin) => `does not allow ${origin}; add it to its --allow`,
  noBus: () => "cannot be reached, as Gatehouse's processes run apart and REDIS_URL is not set",
  busDown: () => "cannot be reached, as Gatehouse's Redis is not available",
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
    if (Buffer.byteLength(JSON.stringify([hop.path, hop.headers])) > HEADER_BYTES)
      throw new ServerFailure(
        'not_run',
        `the request's headers are over the limit of ${describeSize(HEADER_BYTES)} for a connector`,
        { ownDoing: true },
      );
    let stream: Stream;
    hop.noteUnsent?.(true);
    // Its link may close between the acceptance and here, and then nothing was sent.
    do stream = await offer(tunnels, connector, hop);
    while (stream.destroyed);
    hop.noteUnsent?.(false);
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
    (await offer(tunnels, connector, { origin })).destroy();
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
  hop: Pick<Hop, 'origin' | 'tls' | 'signal'>,
): Promise<Stream> {
  return tunnels.offer(connector, offerOf(hop), hop.signal).catch((cause: unknown) => {
    if (!(cause instanceof NotTaken)) throw cause;
    const words = `the connector ${connector.name} ${WORDS[cause.reason](hop.origin)}`;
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
