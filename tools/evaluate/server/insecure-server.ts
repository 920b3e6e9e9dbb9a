import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer } from '../../harness/loopback.js';
import { INITIALIZED, sendResult } from '../../harness/raw-mcp.js';
import { DEFINITIONS, TOOLS, type Arguments } from './tools.js';
import { Workspace } from './workspace.js';

interface Message {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: { readonly name?: string; readonly arguments?: Arguments };
}

/** An MCP server without any checks. It does without the SDK, whose transport has some. */
export class InsecureServer extends LoopbackServer {
  readonly files = new Workspace();
  /** The arguments of the calls that arrived. */
  received: Arguments[] = [];

  get url(): string {
    return `${this.origin}/mcp`;
  }

  override stop(): void {
    super.stop();
    this.files.destroy();
  }

  protected serve(request: IncomingMessage, body: string, response: ServerResponse): void {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const message = JSON.parse(body) as Message;
    if (message.id === undefined) return void response.writeHead(202).end();
    sendResult(response, message.id, this.answer(message));
  }

  private answer({ method, params }: Message): object | undefined {
    switch (method) {
      case 'initialize':
        return INITIALIZED;
      case 'ping':
        return {};
      case 'tools/list':
        return { tools: DEFINITIONS };
      case 'tools/call':
        return this.call(params?.name ?? '', params?.arguments ?? {});
      default:
        return undefined;
    }
  }

  private call(name: string, args: Arguments): object {
    this.received.push(args);
    try {
      const text = TOOLS[name]?.run(this.files, args);
      if (text !== undefined) return { content: [{ type: 'text', text }] };
    } catch {
      // The system's message would give away where the temporary folder is.
    }
    return { isError: true, content: [{ type: 'text', text: 'No such tool or file.' }] };
  }
}
