import type { ServerResponse } from 'node:http';

// For the clients and servers that must do what the SDK would not let them.

const protocolVersion = '2025-11-25';

export const INITIALIZE = {
  protocolVersion,
  capabilities: {},
  clientInfo: { name: 'raw', version: '1' },
};
export const INITIALIZED = {
  protocolVersion,
  capabilities: { tools: {} },
  serverInfo: { name: 'raw', version: '1' },
};
export const POST_HEADERS = {
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};

type Decision = { readonly code: string; readonly approvalId?: string };

interface RpcAnswer {
  readonly id?: number;
  readonly result?: {
    readonly isError?: boolean;
    readonly content?: readonly { readonly text: string }[];
    readonly _meta?: { readonly 'gatehouse/decision'?: Decision };
  };
  readonly error?: { readonly message: string; readonly data?: Decision };
}

/** The body is JSON, or an event stream whose last message is the answer. Any other has none. */
export function answerIn(body: string): RpcAnswer {
  const json = body.startsWith('{') ? body : body.split(/^data:/m).at(-1);
  try {
    return JSON.parse(json ?? '') as RpcAnswer;
  } catch {
    return {};
  }
}

/** Without a result, the method is unknown. */
export function sendResult(response: ServerResponse, id: unknown, result?: object): void {
  const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
}
