import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { JWTPayload } from 'jose';
import { POST_HEADERS } from '../harness/raw-mcp.js';
import { readReply, type Reply } from './reply.js';
import type { Arguments } from './server/tools.js';
import { sign, validClaims, type Role } from './tokens.js';

export interface Sending {
  /** The role in the fresh token; `user` by default. */
  readonly role?: Role;
  /** Sent in place of a fresh token; null sends none. */
  readonly token?: string | null;
  /** Leaves the body's length undeclared. */
  readonly chunked?: boolean;
}

const TIMEOUT_MS = 20_000;

/** The client of one scenario. It is a subject of its own, so that limits do not interfere. */
export class Caller {
  readonly replies: Reply[] = [];
  private requests = 0;

  constructor(
    private readonly url: string,
    private readonly sub: string,
  ) {}

  claims(role: Role = 'user'): JWTPayload {
    return validClaims(this.sub, role);
  }

  call(name: string, args: Arguments, sending?: Sending): Promise<Reply> {
    return this.send('tools/call', { name, arguments: args }, sending);
  }

  async send(
    method: string,
    params: object,
    { role, token, chunked }: Sending = {},
  ): Promise<Reply> {
    const bearer = token === undefined ? await sign(this.claims(role)) : token;
    const body = JSON.stringify({ jsonrpc: '2.0', id: ++this.requests, method, params });
    const headers = {
      ...POST_HEADERS,
      // The audit log records it, which ties each call to its scenario.
      'gatehouse-model': this.sub,
      ...(bearer !== null && { authorization: `Bearer ${bearer}` }),
      ...(chunked && { 'transfer-encoding': 'chunked' }),
    };
    // Not `fetch`, which may lose an answer that comes before the whole body is sent.
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      request(this.url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
    });
    const reply = readReply(method, response.statusCode ?? 0, await text(response));
    this.replies.push(reply);
    return reply;
  }
}
