import { POST_HEADERS } from '../harness/raw-mcp.js';
import { Tenant } from '../harness/tenant.js';
import { DEADLINE_MS } from './caps.js';
import { Mock, type Offer } from './mock.js';

/** Gatehouse said no, as opposed to failing. */
export class Refusal extends Error {}

export const definition = (name: string, inputSchema = '{"type":"object"}'): string =>
  `{"name":"${name}","inputSchema":${inputSchema}}`;

/** Inspection runs, but its score refuses nothing; nor does a rate. */
export const OPEN_POLICY = {
  allow: [{ tools: ['*'], resources: ['*'] }],
  limits: { perCaller: '1000000/min', perTool: '1000000/min' },
  inspect: { mode: 'observe' },
};

export const CALL_HEAD =
  '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mock__tool","arguments":';

export interface Registered {
  readonly tools: readonly { readonly status: string }[];
  readonly warnings: readonly string[];
}

/** The tenant of one trial, with an agent and the server `mock`, which has the tool `tool`. */
export class Customer {
  /** The longest that one request has taken. */
  slowestMs = 0;
  private session: string | null = null;
  private readonly left = new AbortController();

  private constructor(
    readonly tenant: Tenant,
    readonly mock: Mock,
    private readonly agentKey: string,
  ) {}

  static async create(apiUrl: string): Promise<Customer> {
    const tenant = await Tenant.signUp(apiUrl);
    const { apiKey } = await tenant.addAgent('user');
    const customer = new Customer(tenant, await new Mock().listen(), apiKey);
    await customer.setPolicy({});
    await customer.register('mock', { tools: [definition('tool')] });
    return customer;
  }

  async api<T>(method: string, path: string, body?: unknown): Promise<T> {
    const text = await this.exchange(this.tenant.url + path, {
      method,
      // Making a large input can take longer than the API keeps a connection.
      headers: { authorization: `Bearer ${this.tenant.apiKey}`, connection: 'close' },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return JSON.parse(text || 'null') as T;
  }

  setPolicy(sections: object): Promise<unknown> {
    return this.api('PUT', '/policy', { ...OPEN_POLICY, ...sections });
  }

  register(name: string, offer: Offer): Promise<Registered> {
    return this.api('POST', '/servers', { name, url: this.mock.offer(offer) });
  }

  async replaceServer(offer: Offer): Promise<Registered> {
    await this.api('DELETE', '/servers/mock');
    return this.register('mock', { tools: [definition('tool')], ...offer });
  }

  /** Sends a message to the proxy, and gives the text of its result. */
  async post(body: string, headers: Record<string, string> = {}): Promise<string> {
    const text = await this.exchange(this.tenant.proxyUrl, {
      method: 'POST',
      headers: {
        ...POST_HEADERS,
        authorization: `Bearer ${this.agentKey}`,
        ...(this.session && { 'mcp-session-id': this.session }),
        ...headers,
      },
      body,
    });
    if (/"error":|"isError":true/.test(text.slice(0, 2000))) throw new Refusal(text);
    return text;
  }

  request(method: string, params: object, headers?: Record<string, string>): Promise<string> {
    return this.post(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }), headers);
  }

  call(args: object = {}, headers?: Record<string, string>): Promise<string> {
    return this.request('tools/call', { name: 'mock__tool', arguments: args }, headers);
  }

  leave(): void {
    this.left.abort();
    this.mock.stop();
  }

  private async exchange(url: string, init: RequestInit): Promise<string> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(new Error('it missed the deadline')), DEADLINE_MS);
    const signal = AbortSignal.any([this.left.signal, late.signal]);
    const start = performance.now();
    try {
      const response = await fetch(url, { ...init, signal });
      this.session ??= response.headers.get('mcp-session-id');
      const text = await this.read(response);
      if (response.status >= 500) throw new Error(`HTTP ${response.status}: ${text}`);
      if (!response.ok) throw new Refusal(text);
      return text;
    } finally {
      clearTimeout(timer);
      this.slowestMs = Math.max(this.slowestMs, performance.now() - start);
    }
  }

  /** A subscription's stream is read up to its acknowledgement, and stays open. */
  private async read({ body }: Response): Promise<string> {
    const decoder = new TextDecoder();
    let text = '';
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      const part = decoder.decode(chunk, { stream: true });
      text += part;
      if (part.endsWith('\n\n') && text.includes('subscriptions/acknowledged')) break;
    }
    return text;
  }
}
