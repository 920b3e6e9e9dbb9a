import readBody from 'raw-body';
import type { Egress } from './egress.js';
import type { Bounds } from './fetch-json.js';

interface Init {
  readonly method?: string;
  readonly headers?: ConstructorParameters<typeof Headers>[0];
  readonly body?: unknown;
}

export type Fetch = (url: string | URL | Request, init?: Init) => Promise<Response>;

/** For OAuth libraries, which send small forms and read small answers. It follows no redirect. */
export function fetchThrough(egress: Egress, { maxBytes, timeoutMs }: Bounds): Fetch {
  return async (url, { method, headers, body } = {}) => {
    const answer = await egress.request({
      url: new URL(url instanceof Request ? url.url : url),
      method: method === 'POST' ? 'POST' : 'GET',
      headers: { ...Object.fromEntries(new Headers(headers)), 'user-agent': 'gatehouse' },
      credentials: { origin: '', headers: {} },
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
