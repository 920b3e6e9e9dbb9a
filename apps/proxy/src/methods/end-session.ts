import type { InSession } from '../request.js';
import { Rejection } from '../rejection.js';
import { ANSWERED, type Stop } from '../step.js';

export async function endSession(request: InSession): Promise<Stop> {
  const { exchange, services, session } = request;
  if (session.id === undefined)
    return new Rejection(request, 'invalid_message', 'a DELETE needs an Mcp-Session-Id');
  await services.sessions.end(session);
  exchange.reply.empty(200);
  return ANSWERED;
}
