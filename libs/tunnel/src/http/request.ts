import { noteTlsError, type Answer, type Hop } from '#libs/platform/egress';
import { RESET, StreamReset, type Stream } from '../streams/index.js';
import {
  HAS_TLS,
  readHead,
  ResponseHead,
  writeHead,
  type RequestError,
  type RequestHead,
} from './heads.js';

const DUMP_BYTES = 128 * 2 ** 10;

type Destination = Pick<Hop, 'origin' | 'tls'>;

const tlsFor = ({ origin, tls }: Destination): Hop['tls'] =>
  tls?.origin === origin ? tls : undefined;

export const offerOf = (to: Destination): Buffer =>
  writeHead({ kind: 'http', origin: to.origin, tlsId: tlsFor(to)?.id });

/** Releases an accepted stream with a request. It fails as undici would, had it made the request here. */
export function requestOver(stream: Stream, hop: Hop): Promise<Answer> {
  const { method, path, headers, signal } = hop;
  const body = Buffer.from(hop.body ?? '');
  const tls = tlsFor(hop);
  return new Promise((resolve, reject) => {
    const abort = (): void => void stream.destroy(signal?.reason as Error);
    stream
      .once('error', reject)
      // The server may have answered without reading all of the request.
      .once('end', () => stream.destroy())
      .once('close', () => signal?.removeEventListener('abort', abort))
      .once('replied', (bytes: Buffer) => {
        const head = readHead(ResponseHead, bytes);
        if (!head) return void stream.destroy(new Error("its connector's reply cannot be read"));
        if ('error' in head) return void stream.destroy(errorOf(head.error, tls));
        const dump: Answer['body']['dump'] = (options) => drop(stream, options);
        const { status: statusCode, headers } = head;
        resolve({ statusCode, headers, body: Object.assign(stream, { dump }) });
      });
    if (signal?.aborted) return abort();
    signal?.addEventListener('abort', abort);
    const certificates =
      tls && !stream.acceptance.equals(HAS_TLS)
        ? { id: tls.id, ca: tls.ca, cert: tls.cert, key: tls.key }
        : undefined;
    const head: RequestHead = { method, path, headers, length: body.length, tls: certificates };
    stream.release(writeHead(head));
    stream.end(body);
  });
}

function errorOf(
  { code, syscall, tlsStage: stage, altNames }: RequestError,
  tls: Hop['tls'],
): Error {
  const error = Object.assign(new Error(code), {
    code,
    syscall,
    cert: { subjectaltname: altNames },
  });
  return stage ? noteTlsError(error, { stage, hasCa: Boolean(tls?.ca), cert: tls?.cert }) : error;
}

/** Reads a short body to its end, so that the connector keeps its connection to the server. */
function drop(
  stream: Stream,
  { limit = DUMP_BYTES, signal }: { limit?: number; signal?: AbortSignal } = {},
): Promise<void> {
  return new Promise((resolve) => {
    if (stream.destroyed) return resolve();
    const stop = (): void => void stream.destroy(new StreamReset(RESET.cancelled));
    signal?.addEventListener('abort', stop);
    stream.once('close', resolve).on('data', ({ length }: Buffer) => {
      if ((limit -= length) < 0) stop();
    });
  });
}
