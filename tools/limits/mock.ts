import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer } from '../harness/loopback.js';

/** What one address of the mock serves. All of it is JSON text. */
export interface Offer {
  readonly tools?: readonly string[];
  /** Each page is an array. */
  readonly resourcePages?: readonly string[];
  /** The whole answer to a call, given how it must begin. */
  readonly answer?: (head: string) => string;
  readonly asEvents?: boolean;
  /** For a GET. */
  readonly document?: string;
}

const TOOLS_PER_PAGE = 32;
const GREETING = JSON.stringify({
  protocolVersion: '2025-11-25',
  capabilities: { tools: {}, resources: { subscribe: true } },
  serverInfo: { name: 'mock', version: '1' },
});

function resultOf(
  { tools = [], resourcePages = ['[]'] }: Offer,
  method: string,
  at: number,
): string {
  const page = (field: string, items: string | undefined, isLast: boolean): string =>
    `{"${field}":${items}${isLast ? '' : `,"nextCursor":"${at + 1}"`}}`;
  if (method === 'initialize') return GREETING;
  if (method === 'resources/list')
    return page('resources', resourcePages[at], at + 1 >= resourcePages.length);
  if (method === 'tools/list') {
    const end = (at + 1) * TOOLS_PER_PAGE;
    return page('tools', `[${tools.slice(end - TOOLS_PER_PAGE, end).join()}]`, end >= tools.length);
  }
  return '{"content":[],"contents":[],"resourceTemplates":[]}';
}

/** MCP servers and documents on loopback. It parses no arguments, so its own time is small. */
export class Mock extends LoopbackServer {
  /** The last request that was a call or a read. */
  received = '';
  private readonly offers: Offer[] = [];

  /** Gives its URL. */
  offer(offer: Offer): string {
    return `${this.origin}/${this.offers.push(offer) - 1}`;
  }

  protected serve(request: IncomingMessage, body: string, response: ServerResponse): unknown {
    const offer = this.offers[Number(request.url?.slice(1))] ?? {};
    response.setHeader('content-type', 'application/json');
    if (request.method !== 'POST')
      return response.writeHead(offer.document ? 200 : 405).end(offer.document);

    const field = (name: string): string | undefined =>
      new RegExp(`"${name}":"?([\\w/]+)`).exec(body.slice(0, 500) + body.slice(-500))?.[1];
    const [id, method = ''] = [field('id'), field('method')];
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'server/discover') return response.writeHead(400).end();
    if (/call|read/.test(method)) this.received = body;

    const head = `{"jsonrpc":"2.0","id":${id},"result":`;
    const answer =
      method === 'tools/call' && offer.answer
        ? offer.answer(head)
        : `${head}${resultOf(offer, method, Number(field('cursor') ?? 0))}}`;
    if (!offer.asEvents) return response.end(answer);
    return response.setHeader('content-type', 'text/event-stream').end(`data: ${answer}\n\n`);
  }
}
