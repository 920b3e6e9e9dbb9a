import { USER_AGENT } from '#libs/platform/config';
import type { Signal } from '#libs/base/hot-path';
import { guardedAgent, type EgressSettings } from './agent.js';
import { EgressRefused } from './connect.js';
import type { CookieJar } from './cookie-jar.js';
import type { Answer, Hop, SendHop } from './hop.js';
import { TlsPools, type ServerTls } from './tls-pools.js';

export interface Outbound extends Pick<Hop, 'noteUnsent'> {
  readonly url: URL;
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly headers: Readonly<Record<string, string>>;
  /** Headers that are sent to this origin only, wherever the request leads. */
  readonly credentials?: {
    readonly origin: string;
    readonly headers: Readonly<Record<string, string>>;
  };
  /** Likewise for its own origin only. */
  readonly tls?: ServerTls;
  /** Takes the cookies of each answer, and returns them with each request, redirects included. */
  readonly cookies?: CookieJar;
  readonly body?: string;
  /** Following a redirect sends the request again, so only a repeatable one may. */
  readonly followRedirects: boolean;
  readonly signal?: Signal;
}

export interface Inbound extends Answer {
  /** Where the answer came from, after redirects. */
  readonly url: URL;
}

/** On every GET, so that a metrics port, which answers nothing else, can refuse what a tenant asks for. */
export const VIA = '1.1 gatehouse';

const MAX_REDIRECTS = 5;

/** The one way out to an address that a tenant supplied. */
export class Egress {
  private readonly pools: TlsPools | undefined;
  /** One request, with no redirect and nothing added. */
  readonly send: SendHop;

  /** With a function, that sends each request, and this process resolves no name and opens no socket. */
  constructor(way: EgressSettings | SendHop) {
    if (typeof way === 'function') {
      this.send = way;
      return;
    }
    const pools = (this.pools = new TlsPools((startTls) => guardedAgent(way, startTls)));
    this.send = ({ origin, path, method, headers, body, signal, tls }) =>
      pools.agentFor(origin, tls).request({ origin, path, method, headers, body, signal });
  }

  async request(outbound: Outbound): Promise<Inbound> {
    const { method, body, cookies, signal, tls, noteUnsent } = outbound;
    for (let url = outbound.url, hops = 0; ; hops++) {
      const { origin } = url;
      if (!/^https?:$/.test(url.protocol))
        throw new EgressRefused(url.protocol, 'only http and https are allowed');
      const headers = headersFor(url, outbound);
      const path = url.pathname + url.search;
      const hop = { origin, path, method, headers, body, signal, tls, noteUnsent };
      noteUnsent?.(false);
      const response = await this.send(hop);
      const setCookie = response.headers['set-cookie'];
      if (cookies && setCookie) {
        // The body may fail during the wait, while nobody listens.
        response.body.on('error', () => undefined);
        await cookies.store(url, setCookie);
      }

      const next = outbound.followRedirects ? redirectTarget(response, url) : undefined;
      if (!next)
        return {
          url,
          statusCode: response.statusCode,
          headers: response.headers,
          body: response.body,
        };
      await response.body.dump();
      if (hops === MAX_REDIRECTS)
        throw new EgressRefused(origin, `it redirects more than ${MAX_REDIRECTS} times`);
      if (url.protocol === 'https:' && next.protocol !== 'https:') {
        throw new EgressRefused(next.origin, 'a redirect may not lead from https to http');
      }
      url = next;
    }
  }

  async close(): Promise<void> {
    await this.pools?.close();
  }
}

function headersFor(
  url: URL,
  { method, headers, credentials, cookies }: Outbound,
): Record<string, string> {
  // Firewalls turn away a request without a User-Agent.
  const all: Record<string, string> = { 'user-agent': USER_AGENT };
  // In lower case, so that a configured header is never sent beside one of Gatehouse's own.
  if (url.origin === credentials?.origin)
    for (const [name, value] of Object.entries(credentials.headers))
      all[name.toLowerCase()] = value;
  Object.assign(all, headers);
  if (method === 'GET') all.via = VIA;
  const cookie = cookies?.headerFor(url, all.cookie);
  if (cookie) all.cookie = cookie;
  return all;
}

function redirectTarget({ statusCode, headers }: Answer, from: URL): URL | undefined {
  if (![301, 302, 307, 308].includes(statusCode) || typeof headers.location !== 'string')
    return undefined;
  return URL.parse(headers.location, from.href) ?? undefined;
}
