import { request, type Dispatcher } from 'undici';
import { readProxies, USER_AGENT } from '#libs/platform/config';
import { trustedAgent } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import { caAdvice } from '../terminal/ca-advice.js';

export type Headers = Readonly<Record<string, string>>;
export type HttpResponse = Dispatcher.ResponseData;

/** The one URL that the key is ever sent to: no redirect is followed. */
export class Endpoint {
  // A call may take as long as its client cares to wait.
  private readonly dispatcher = trustedAgent(readProxies(process.env));

  constructor(
    private readonly url: URL,
    private readonly apiKey: string,
  ) {}

  post(body: string, headers: Headers, signal: AbortSignal): Promise<HttpResponse> {
    const types = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    return this.send('POST', { ...types, ...headers }, signal, body);
  }

  async send(
    method: 'GET' | 'POST' | 'DELETE',
    headers: Headers,
    signal: AbortSignal,
    body?: string,
  ): Promise<HttpResponse> {
    const { url, dispatcher, apiKey } = this;
    try {
      signal.throwIfAborted();
      const all = { ...headers, 'user-agent': USER_AGENT, authorization: `Bearer ${apiKey}` };
      const response = await request(url, { dispatcher, method, headers: all, body, signal });
      // Whoever reads the body meets the error; one that nobody reads must not end the process.
      response.body.on('error', () => undefined);
      return response;
    } catch (cause) {
      const why = [describeError(cause), caAdvice(cause)].filter(Boolean).join('. ');
      throw new Error(`no answer from ${url.origin} (${why})`, { cause });
    }
  }
}
