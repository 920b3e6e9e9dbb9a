import { PassThrough } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { Abort } from '#libs/base/hot-path';
import { tlsStageOf, type ServerTls, type TlsPools } from '#libs/platform/egress';
import { isResetCode, RESET, type Stream } from '../streams/index.js';
import {
  HAS_TLS,
  HttpOffer,
  readHead,
  RequestHead,
  writeHead,
  type RequestError,
} from './heads.js';

export interface HttpService {
  readonly origins: ReadonlySet<string>;
  readonly pools: TlsPools;
  readonly certificates: LRUCache<string, ServerTls>;
  readonly onRefusal: (origin: string) => void;
  readonly onError: (origin: string, error: unknown) => void;
}

/** With `Host`, a request could reach another site at the same address. The others frame the message. */
const NOT_PASSED =
  /^(host|connection|content-length|transfer-encoding|upgrade|keep-alive|expect|te|trailer)$/i;
/** A body up to this size goes to the server whole, in one write with its head. */
const WHOLE_BODY_BYTES = 64 * 2 ** 10;
const ENDED = new Error('the stream has ended');

/** By their id, so that they need not come with every request. */
export const certificateCache = (): HttpService['certificates'] =>
  new LRUCache({ max: 200, ttl: 600_000, ttlAutopurge: true });

/** Accepts an offer for an allowed origin, and makes its request once it is released. It follows no redirect. */
export function serveHttp(stream: Stream, offer: Buffer, service: HttpService): void {
  const { origin, tlsId } = readHead(HttpOffer, offer) ?? {};
  if (origin === undefined) return stream.reset(RESET.unsupported);
  if (!service.origins.has(origin)) {
    service.onRefusal(origin);
    return stream.reset(RESET.notAllowed);
  }
  // Taken now, since the cache may drop them before the release.
  const known = tlsId === undefined ? undefined : service.certificates.get(tlsId);
  stream.once('released', (bytes: Buffer) => {
    const head = readHead(RequestHead, bytes);
    if (!head) return stream.reset(RESET.malformed);
    const tls = head.tls ? { ...head.tls, origin } : known;
    if (head.tls) service.certificates.set(head.tls.id, tls);
    forward(stream, origin, { ...head, tls }, service.pools).catch((error: unknown) => {
      if (stream.destroyed) return;
      service.onError(origin, error);
      stream.reply(writeHead({ error: factsOf(error) }));
      stream.end();
    });
  });
  stream.accept(known && HAS_TLS);
}

async function forward(
  stream: Stream,
  origin: string,
  { method, path, length, tls, ...head }: RequestHead,
  pools: TlsPools,
): Promise<void> {
  const signal = new Abort();
  stream.once('close', () => signal.abort(ENDED));
  const headers = Object.fromEntries(
    Object.entries(head.headers).filter(([name]) => !NOT_PASSED.test(name)),
  );
  if (length > 0) headers['content-length'] = String(length);
  const body =
    length > WHOLE_BODY_BYTES ? stream.pipe(new PassThrough()) : await readWhole(stream, length);
  const response = await pools
    .agentFor(origin, tls && { ...tls, origin })
    .request({ origin, path, method, headers, body, signal });
  response.body.on('error', (error) => stream.reset(factsOf(error).code));
  stream.reply(writeHead({ status: response.statusCode, headers: response.headers }));
  response.body.pipe(stream);
}

function readWhole(stream: Stream, length: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    stream
      .on('data', (chunk: Buffer) => {
        if ((size += chunk.length) > length) stream.destroy();
        else chunks.push(chunk);
      })
      .once('end', () => {
        if (size < length) stream.destroy();
        else resolve(size > 0 ? Buffer.concat(chunks.splice(0)) : undefined);
      })
      .once('close', () => reject(ENDED));
  });
}

function factsOf(error: unknown): RequestError {
  const { code, syscall, cert } = error as {
    code?: unknown;
    syscall?: unknown;
    cert?: { subjectaltname?: string };
  };
  return {
    code: isResetCode(code) ? code : RESET.failed,
    syscall: syscall === 'read' || syscall === 'write' ? syscall : undefined,
    tlsStage: tlsStageOf(error),
    altNames: cert?.subjectaltname?.slice(0, 1000),
  };
}
