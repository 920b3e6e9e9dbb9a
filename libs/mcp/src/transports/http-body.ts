import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { EgressRefused, ProxyFailure, tlsFailureOf, type Inbound } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import { ServerFailure } from '../failure.js';
import { failureToReserve, tooLarge, type MemoryLimits } from './memory-limits.js';

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_CERT|.*CERT|UNABLE_TO_VERIFY)/;

export function asFailure(error: unknown): ServerFailure {
  if (error instanceof ServerFailure) return error;
  if (error instanceof EgressRefused || error instanceof ProxyFailure)
    return new ServerFailure('not_run', error.message, { cause: error });
  const tls = tlsFailureOf(error);
  if (tls) return new ServerFailure(tls.refused ? 'not_run' : 'outcome_unknown', tls.message);
  const { code, syscall } = error as NodeJS.ErrnoException;
  // A host that vanishes during a call gives EHOSTUNREACH too, but from a read or a write.
  return NEVER_CONNECTED.test(String(code)) && syscall !== 'read' && syscall !== 'write'
    ? new ServerFailure('not_run', `it cannot be reached (${code})`)
    : new ServerFailure('outcome_unknown', `the connection broke (${describeError(error)})`);
}

export function mediaTypeOf({ headers }: Inbound): string {
  return String(headers['content-type'] ?? '')
    .replace(/;.*/s, '')
    .trim()
    .toLowerCase();
}

/** No coding is offered, but some servers compress regardless. Size limits apply after this. */
export function decodedBody({ headers, body }: Inbound): Readable {
  const coding = String(headers['content-encoding'] ?? 'identity').toLowerCase();
  if (coding === 'identity') return body;
  return pipeline(
    body,
    coding === 'br' ? createBrotliDecompress() : createUnzip(),
    () => undefined,
  );
}

const decoder = new TextDecoder();
/** A chunk of one byte takes a hundred to hold, so the size limit alone would not bound memory. */
const LOOSE_CHUNKS = 1024;

/** With events, since `for await` costs more than reading a small body. */
export function readText(response: Inbound, limits: MemoryLimits): Promise<string> {
  const reservation = limits.reserve?.();
  const body = decodedBody(response);
  const chunks: Buffer[] = [];
  let size = 0;
  let joined = 0;
  return new Promise((resolve, reject) => {
    const closed = (): void => {
      reservation?.release();
      if (!body.readableEnded) reject(body.errored ?? new Error('the reply was cut short'));
    };
    if (body.destroyed) return closed();
    body
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        const failure =
          size > limits.maxBytes ? tooLarge(limits.maxBytes) : failureToReserve(size, reservation);
        if (failure) body.destroy(failure);
        else if (chunks.push(chunk) - joined === LOOSE_CHUNKS)
          joined = chunks.push(Buffer.concat(chunks.splice(joined)));
      })
      .on('end', () => resolve(decoder.decode(Buffer.concat(chunks.splice(0), size))))
      .on('error', reject)
      .on('close', closed);
  });
}

export function discard({ body }: Inbound): void {
  body.dump({ limit: 65_536, signal: AbortSignal.timeout(1000) }).catch(() => undefined);
}

export function isEventStream(response: Inbound): boolean {
  return response.statusCode === 200 && mediaTypeOf(response) === 'text/event-stream';
}

/** By itself, only a 401 shows that a request was not run. */
export function statusFailure(status: number): ServerFailure {
  if (status === 401)
    return new ServerFailure(
      'not_run',
      'it wants credentials, or refused the stored ones (HTTP 401)',
      {
        unauthorized: true,
      },
    );
  return new ServerFailure('outcome_unknown', `it answered HTTP ${status}`, {
    wrongDialect: [200, 400, 404, 405, 406].includes(status),
  });
}
