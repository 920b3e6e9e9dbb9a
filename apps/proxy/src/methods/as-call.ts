import { randomUUID } from 'node:crypto';
import { LIMITS } from '#libs/platform/config';
import { exactValue, isObject } from '#libs/base/json';
import { findHeaderMismatch } from '#libs/mcp';
import { describeSize } from '#libs/base/units';
import { findTool, visibleTo } from '../tenants/catalog.js';
import { ask, examined } from '../decision/examine.js';
import type { Asked, Call, Located } from '../request.js';
import { Rejection } from '../rejection.js';
import { UNCONFIRMED, type Stop } from '../step.js';
import { headerMismatch } from '../http/negotiate.js';
import { isLarge } from '../threads/pool.js';
import { findPrompt, findResource } from './find.js';

/** One literal with every key that later steps set. Built up, an object this large is a hundred times slower to copy. */
function callOf(request: Asked, { subject, host, tool }: Located, argumentsText: string): Call {
  const { params, raw } = request.message;
  return {
    exchange: request.exchange,
    services: request.services,
    confirmed: request.confirmed,
    endpoint: request.endpoint,
    tenant: request.tenant,
    caller: request.caller,
    credential: request.credential,
    callerIn: request.callerIn,
    validUntil: request.validUntil,
    message: request.message,
    client: request.client,
    session: request.session,
    subject,
    host,
    tool,
    callId: (request.exchange.callId ??= randomUUID()),
    argumentsText,
    argumentsValue: isLarge(argumentsText.length)
      ? undefined
      : exactValue(argumentsText, params.arguments),
    inputResponses: params.inputResponses ? raw.object('params').get('inputResponses') : undefined,
    examination: undefined,
    continuation: undefined,
    notes: undefined,
    approval: undefined,
    verdict: undefined,
    recordedAt: undefined,
  } satisfies Record<keyof Call, unknown>;
}

export function asCall(request: Asked): Call | Stop | Promise<Call | Stop> {
  const { method, params, raw } = request.message;
  const field = method.startsWith('resources/') ? 'uri' : 'name';
  const { [field]: name, _meta: meta = null } = params;
  const written = raw.object('params').get('arguments') ?? 'null';
  const argumentsText = written === 'null' ? '{}' : written;
  const invalid = (reason: string): Rejection => new Rejection(request, 'invalid_params', reason);
  if (typeof name !== 'string' || name.length > LIMITS.uriLength)
    return invalid(`params.${field} must be a string of at most ${LIMITS.uriLength} characters`);
  if (!argumentsText.startsWith('{')) return invalid('params.arguments must be an object');
  // They would be read again for each part of the answer. The protocol gives a resource none.
  if (field === 'uri' && isLarge(argumentsText.length))
    return invalid(
      `the arguments of a resource are limited to ${describeSize(LIMITS.largestInline)}`,
    );
  if (meta !== null && !isObject(meta)) return invalid('params._meta must be an object');
  if (method === 'resources/subscribe' && !request.session.upstreams.hasRoomFor(1)) {
    return invalid(`a session is limited to ${LIMITS.subscriptionsPerSession} subscriptions`);
  }

  if (method === 'tools/call') {
    const call = examined(
      callOf(request, findTool(request.tenant, request.endpoint, name), argumentsText),
    );
    return call instanceof Promise ? call.then(asToolCall) : asToolCall(call);
  }
  // Finding these may mean asking servers, which a caller who has lost access must not cause.
  if (!request.confirmed && request.endpoint.server === undefined) return UNCONFIRMED;
  const find = field === 'uri' ? findResource : findPrompt;
  return find(request, name).then((located) => examined(callOf(request, located, argumentsText)));
}

function asToolCall(call: Call): Call | Stop | Promise<Call> {
  const { exchange, client, session, message, tool } = call;
  if (tool && client.era === 'stateless' && !call.verdict) {
    const mismatch = findHeaderMismatch(
      (header) => exchange.header(header),
      message.method,
      message.params,
      ask(call, 'mirrored'),
    );
    if (mismatch && visibleTo(call)(tool)) return headerMismatch(call, mismatch);
  }
  // If the server has just announced a change, the commit must come after that is on record.
  const settled = tool && !call.confirmed && session.upstreams.existing(tool.server)?.tools.settled;
  return settled ? settled.then(() => call) : call;
}
