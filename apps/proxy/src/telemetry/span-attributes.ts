import type { IncomingMessage } from 'node:http';
import { isObject } from '#libs/base/json';
import type { Message, Request, Response } from '#libs/mcp';

/**
 * What a span says, by OpenTelemetry's conventions for MCP. None of it is text that a caller or an
 * answer brought: so no request id, URI, prompt name or session id, and a tool only if it is pinned.
 */
export interface SpanFacts {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
}

/** As much as is known of a request. */
export interface RequestSoFar {
  readonly tenant?: { readonly id: string; readonly slug: string };
  readonly caller?: { readonly id: string };
  readonly message?: Message;
}

export interface TracedCall {
  readonly callId: string;
  readonly message: Request;
  readonly host: { readonly name: string } | undefined;
  readonly tool?: { readonly name: string };
}

export function describeRequest(
  http: IncomingMessage,
  { tenant, caller, message }: RequestSoFar,
  isKnownMethod: boolean,
): SpanFacts {
  const method = isKnownMethod && message?.kind !== 'response' ? message?.method : undefined;
  return {
    // Node's parser takes only the HTTP methods that it knows.
    name: method ?? http.method ?? 'HTTP',
    attributes: {
      'mcp.method.name': method,
      'gatehouse.tenant': tenant?.slug,
      'gatehouse.caller.id': caller?.id,
    },
  };
}

export function describeCall({ message: { method }, tool, host, callId }: TracedCall): SpanFacts {
  return {
    name: tool ? `${method} ${tool.name}` : method,
    attributes: {
      'mcp.method.name': method,
      'gen_ai.operation.name': method === 'tools/call' ? 'execute_tool' : undefined,
      'gen_ai.tool.name': tool?.name,
      'gatehouse.server': host?.name,
      'gatehouse.call.id': callId,
    },
  };
}

export const rpcCodeOf = ({ error }: Response): string | undefined =>
  Number.isInteger(error?.code) ? String(error?.code) : undefined;

export function errorTypeOf(response: Response): string | undefined {
  if (isObject(response.error)) return rpcCodeOf(response) ?? '_OTHER';
  return response.result?.isError === true ? 'tool_error' : undefined;
}
