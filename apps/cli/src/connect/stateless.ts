import { isObject, type JsonObject } from '#libs/base/json';
import {
  mirroredArguments,
  mirroredHeaders,
  type Notification,
  type Request,
  type Response,
} from '#libs/mcp';
import type { Endpoint, HttpResponse } from './endpoint.js';
import type { Relayed } from './messages.js';
import { expectAccepted, readAnswer, type Deliver } from './responses.js';

/** 2026-07-28, where HTTP repeats parts of the body in headers that stdio does not have. */
export class Stateless {
  /** A tool's schema says which of its arguments become headers. */
  private readonly schemas = new Map<unknown, JsonObject>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly deliver: Deliver,
  ) {}

  async request(
    request: Relayed<Request>,
    version: string,
    signal: AbortSignal,
  ): Promise<Relayed<Response>> {
    const answer = await readAnswer(
      await this.post(request, version, signal),
      request,
      this.deliver,
    );
    if (request.method === 'tools/list') this.learn(answer.result?.tools);
    return answer;
  }

  async tell(notification: Relayed<Notification>, version: string): Promise<void> {
    await expectAccepted(await this.post(notification, version, new AbortController().signal));
  }

  private post(
    { method, params, text }: Relayed<Request | Notification>,
    version: string,
    signal: AbortSignal,
  ): Promise<HttpResponse> {
    const schema = method === 'tools/call' ? this.schemas.get(params.name) : undefined;
    const ofArguments = mirroredArguments(params.arguments, schema);
    const headers = {
      ...mirroredHeaders(method, params, ofArguments),
      'mcp-protocol-version': version,
    };
    return this.endpoint.post(text, headers, signal);
  }

  private learn(tools: unknown): void {
    for (const tool of Array.isArray(tools) ? (tools as unknown[]) : []) {
      if (isObject(tool) && isObject(tool.inputSchema))
        this.schemas.set(tool.name, tool.inputSchema);
    }
  }
}
