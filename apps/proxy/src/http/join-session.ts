import { extend } from '#libs/base/hot-path';
import type { InSession, Negotiated } from '../request.js';
import { Rejection } from '../rejection.js';

/** Another caller's session, or one begun at another URL, looks like one that has ended. */
export async function joinSession(request: Negotiated): Promise<InSession | Rejection> {
  const { exchange, services, message, client } = request;
  const asked = message?.kind === 'request' ? message : undefined;
  const stateless = client.era === 'stateless';
  const id =
    stateless || asked?.method === 'initialize' ? undefined : exchange.header('mcp-session-id');
  const session =
    id === undefined
      ? services.sessions.implicit(request)
      : await services.sessions.find(request, id);
  if (!session)
    return new Rejection(
      request,
      'session_not_found',
      'the session has ended; initialize a new one',
    );

  // Stateless clients share their caller's session, and cancel only by closing the request's stream.
  session.track(request, stateless ? undefined : asked?.id);
  if (stateless) exchange.cancelIfClientLeaves();
  else if (asked && exchange.wasQueued && (await services.sessions.wasCancelled(session, asked.id)))
    exchange.cancel();
  return extend(request, { session, client: stateless ? client : session.client });
}
