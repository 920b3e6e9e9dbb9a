import type { Dispatcher } from 'undici';
import { answerIn, INITIALIZE, POST_HEADERS } from '../harness/raw-mcp.js';
import type { App } from './cluster.js';

export interface Answer {
  /** `ok`, a refusal's code, or one of `disconnected`, `not_accepted` and `unanswered`. */
  readonly code: string;
  readonly text: string;
  readonly approvalId?: string;
}

const PATIENCE_MS = 30_000;

function readAnswer(body: string, id: number): Answer {
  const { result, error, id: answered = id } = answerIn(body);
  if (answered !== id || !(result ?? error)) return { code: 'unanswered', text: body };
  if (error) return { code: 'uncoded', ...error.data, text: error.message };
  const text = result?.content?.[0]?.text ?? '';
  return { code: 'ok', ...result?._meta?.['gatehouse/decision'], text };
}

/** An agent in one session, which it uses at any proxy and begins anew once it is gone. It repeats no call. */
export class Client {
  session: string | undefined;
  private beginning: Promise<Answer> | undefined;
  private lastId = 0;

  constructor(
    private readonly connections: Dispatcher,
    readonly slug: string,
    readonly apiKey: string,
  ) {}

  async call(proxy: App, name: string, args: object, apiKey = this.apiKey): Promise<Answer> {
    if (!this.session) {
      const begun = await (this.beginning ??= this.post(proxy, 'initialize', INITIALIZE).finally(
        () => (this.beginning = undefined),
      ));
      if (begun.code !== 'ok') return begun;
    }
    return this.post(proxy, 'tools/call', { name, arguments: args }, apiKey);
  }

  private async post(
    proxy: App,
    method: string,
    params: object,
    apiKey = this.apiKey,
  ): Promise<Answer> {
    const { session } = this;
    const [id, began] = [++this.lastId, performance.now()];
    try {
      const { headers, body } = await this.connections.request({
        origin: proxy.url,
        path: `/t/${this.slug}/mcp`,
        method: 'POST',
        headers: { ...POST_HEADERS, authorization: `Bearer ${apiKey}`, 'mcp-session-id': session },
        body: JSON.stringify({ jsonrpc: '2.0', id, method, params }),
        headersTimeout: PATIENCE_MS,
        bodyTimeout: PATIENCE_MS,
      });
      const answer = readAnswer(await body.text(), id);
      if (method === 'initialize') this.session = headers['mcp-session-id']?.toString();
      if (answer.code === 'session_not_found' && this.session === session) this.session = undefined;
      return answer;
    } catch (error) {
      // Only a killed proxy may leave a call in doubt. One that drains answers every call that it runs.
      const struck = proxy.wasKilledSince(began) ? 'disconnected' : 'not_accepted';
      return { code: proxy.wasUpSince(began) ? 'unanswered' : struck, text: String(error) };
    }
  }
}
