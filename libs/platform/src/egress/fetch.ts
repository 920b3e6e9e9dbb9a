import readBody from 'raw-body';
import { tryParse } from '#libs/base/json';
import type { Egress } from './egress.js';

interface Bounds {
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

export class UnexpectedStatus extends Error {
  constructor(readonly status: number) {
    super(`it answered with HTTP ${status}`);
  }
}

/** Reads a small public document. No error repeats any of the answer's body. */
export async function fetchJson(
  egress: Pick<Egress, 'request'>,
  url: string,
  bounds: Bounds,
): Promise<unknown> {
  const { statusCode, body } = await egress.request({
    url: new URL(url),
    method: 'GET',
    headers: { accept: 'application/json, application/jwk-set+json' },
    followRedirects: true,
    signal: AbortSignal.timeout(bounds.timeoutMs),
  });
  if (statusCode !== 200) {
    await body.dump();
    throw new UnexpectedStatus(statusCode);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > bounds.maxBytes) throw new Error(`it is larger than ${bounds.maxBytes} bytes`);
    chunks.push(chunk);
  }
  const document = tryParse(new TextDecoder().decode(Buffer.concat(chunks)));
  if (document === undefined) throw new Error('it is not JSON');
  return document;
}

interface Init {
  readonly method?: string;
  readonly headers?: ConstructorParameters<typeof Headers>[0];
  readonly body?: unknown;
}

export type Fetch = (url: string | URL | Request, init?: Init) => Promise<Response>;

/** For OAuth libraries, which send small forms and read small answers. It follows no redirect. */
export function fetchThrough(
  egress: Pick<Egress, 'request'>,
  { maxBytes, timeoutMs }: Bounds,
): Fetch {
  return async (url, { method, headers, body } = {}) => {
    const given = new Headers(headers);
    // The library's own, in place of which Gatehouse names itself.
    given.delete('user-agent');
    const answer = await egress.request({
      url: new URL(url instanceof Request ? url.url : url),
      method: method === 'POST' ? 'POST' : 'GET',
      headers: Object.fromEntries(given),
      body: body instanceof URLSearchParams || typeof body === 'string' ? String(body) : undefined,
      followRedirects: false,
      signal: AbortSignal.timeout(timeoutMs),
    });
    const bytes = await readBody(answer.body, { limit: maxBytes }).catch((error: unknown) => {
      answer.body.on('error', () => undefined).destroy();
      throw error;
    });
    return new Response(bytes.length > 0 ? new Uint8Array(bytes) : null, {
      status: answer.statusCode,
      headers: Object.entries(answer.headers).map(([name, value]): [string, string] => [
        name,
        String(value),
      ]),
    });
  };
}
