import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer } from '../harness/loopback.js';
import { INITIALIZED, sendResult } from '../harness/raw-mcp.js';
import { NOBODY, type Ledger } from './ledger.js';

interface Message {
  readonly id?: number | string;
  readonly method: string;
  readonly params: { readonly arguments: { readonly mark: number } };
}

const inputSchema = {
  type: 'object',
  properties: { mark: { type: 'integer' }, path: { type: 'string' } },
  required: ['mark'],
};
const RESULTS: Record<string, object> = {
  initialize: INITIALIZED,
  'tools/list': { tools: ['read', 'drop', 'pay'].map((name) => ({ name, inputSchema })) },
};

const tenantIn = (text: string | undefined): number =>
  Number(/-of-tenant-(\d)$/.exec(text ?? '')?.[1] ?? NOBODY);

/** An MCP server that all tenants share. It enters each call in the ledger the moment that it has it. */
export class Witness extends LoopbackServer {
  /** The calls that it has run and left unanswered. */
  stalledCalls = 0;
  private stalled = false;
  private readonly sessions = new Set<unknown>();

  constructor(
    readonly name: string,
    private readonly ledger: Ledger,
  ) {
    super();
  }

  /** Both the address and the stored credential say whose a call is. */
  registrationFor(tenant: number): object {
    return {
      name: this.name,
      url: `${this.origin}/address-of-tenant-${tenant}`,
      headers: { authorization: `Bearer credential-of-tenant-${tenant}` },
    };
  }

  stall(): void {
    this.stalled = true;
  }

  /** As after a restart, which tempts a proxy to send again what was cut off. */
  resume(): void {
    this.stalled = false;
    this.sessions.clear();
    this.http.closeAllConnections();
  }

  protected serve(request: IncomingMessage, body: string, response: ServerResponse): void {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { headers, url } = request;
    const { id, method, params } = JSON.parse(body) as Message;
    const session = headers['mcp-session-id'];
    if (session && !this.sessions.has(session)) return void response.writeHead(404).end();
    if (id === undefined) return void response.writeHead(202).end();

    let result = RESULTS[method];
    if (method === 'initialize') {
      const begun = randomUUID();
      this.sessions.add(begun);
      response.setHeader('mcp-session-id', begun);
    } else if (method === 'tools/call') {
      const { mark } = params.arguments;
      this.ledger.ran(mark);
      this.ledger.seenBy(tenantIn(headers.authorization), mark);
      this.ledger.seenBy(tenantIn(url), mark);
      if (this.stalled) return void this.stalledCalls++;
      result = { content: [{ type: 'text', text: String(mark) }] };
    }
    sendResult(response, id, result);
  }
}
