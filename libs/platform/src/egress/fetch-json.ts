import type { Egress } from './egress.js';

export interface Bounds {
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

/** Reads a small public document. No error repeats any of the answer's body. */
export async function fetchJson(egress: Egress, url: string, bounds: Bounds): Promise<unknown> {
  const { statusCode, body } = await egress.request({
    url: new URL(url),
    method: 'GET',
    headers: { accept: 'application/json, application/jwk-set+json', 'user-agent': 'gatehouse' },
    credentials: { origin: '', headers: {} },
    followRedirects: true,
    signal: AbortSignal.timeout(bounds.timeoutMs),
  });
  if (statusCode !== 200) {
    await body.dump();
    throw new Error(`it answered with HTTP ${statusCode}`);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > bounds.maxBytes) throw new Error(`it is larger than ${bounds.maxBytes} bytes`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw new Error('it is not JSON');
  }
}
