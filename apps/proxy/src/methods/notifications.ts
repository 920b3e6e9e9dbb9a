import { LIMITS } from '#libs/platform/config';
import { Overloaded } from '#libs/platform/inbound';
import { clip, RawObject } from '#libs/base/json';
import { errorText, RPC_ERROR, type Message, type Notification, type Response } from '#libs/mcp';
import { describeSize } from '#libs/base/units';
import type { InSession } from '../request.js';
import { Overload, Rejection } from '../rejection.js';
import { ANSWERED, type Stop } from '../step.js';
import { onAnswer } from '../threads/pool.js';

/** What a client sends that wants no answer. */

type Handler = (request: InSession, notification: Notification) => void | Promise<void>;

const NOTIFICATIONS = new Map<string, Handler>([
  ['notifications/initialized', () => undefined],
  [
    'notifications/cancelled',
    ({ services, session }, { raw }) =>
      services.sessions.cancel(session, raw.object('params').get('requestId')),
  ],
  [
    'notifications/progress',
    async ({ session }, notification) => {
      if (!(await session.questions.passProgress(notification)))
        await session.replicas?.tell({ kind: 'answer', text: notification.raw.toString() });
    },
  ],
  [
    'notifications/roots/list_changed',
    async ({ session }) => {
      session.upstreams.announceRoots();
      await session.replicas?.tell({ kind: 'roots' });
    },
  ],
]);

export const isKnownNotification = (message: Message | undefined): boolean =>
  message?.kind === 'notification' && NOTIFICATIONS.has(message.method);

export async function takeNotification(
  request: InSession,
  notification: Notification,
): Promise<Stop> {
  const handle = NOTIFICATIONS.get(notification.method);
  if (!handle) {
    const reason = `the method ${JSON.stringify(clip(notification.method, 80))} is not supported as a notification`;
    return new Rejection(request, 'unknown_notification', reason);
  }
  await handle(request, notification);
  request.exchange.reply.empty(202);
  return ANSWERED;
}

const HOLDS_PLACEHOLDER =
  "the answer to the server's request holds a placeholder for a masked value, which the server could store";

export async function takeAnswer(request: InSession, sent: Response): Promise<Stop> {
  const { tenant, session } = request;
  const text = sent.raw.toString();
  let isRefused: boolean;
  try {
    isRefused = (await onAnswer(tenant.id, text.length, 'findPlaceholder', text)) !== undefined;
  } catch (error) {
    if (error instanceof Overloaded) return new Overload(request, error);
    throw error;
  }
  // The server gets an error in its place, and so does not go on waiting.
  const response = isRefused ? refusalOf(sent) : sent;
  if (session.questions.awaits(response)) await session.questions.passAnswer(response);
  else {
    const rejection = await passToSiblings(request, response.raw.toString());
    if (rejection) return rejection;
  }
  if (isRefused) return new Rejection(request, 'invalid_message', HOLDS_PLACEHOLDER);
  request.exchange.reply.empty(202);
  return ANSWERED;
}

function refusalOf({ id }: Response): Response {
  const message = `Gatehouse did not relay it: ${HOLDS_PLACEHOLDER}.`;
  const error = { code: RPC_ERROR.refused, message, data: { code: 'masked_value' } };
  return { kind: 'response', id, error, raw: RawObject.of(errorText(id, error)) };
}

async function passToSiblings(request: InSession, text: string): Promise<Rejection | undefined> {
  const { replicas } = request.session;
  const limit = LIMITS.messageBetweenProxies;
  if (replicas && Buffer.byteLength(text) > limit) {
    const reason = `no request at this proxy is waiting for this answer, and it is over the limit of ${describeSize(limit)} for passing it to another`;
    return new Rejection(request, 'body_too_large', reason);
  }
  try {
    if (await replicas?.ask({ kind: 'answer', text })) return undefined;
  } catch (error) {
    if (error instanceof Overloaded) return new Overload(request, error);
    throw error;
  }
  return new Rejection(request, 'invalid_message', 'no request is waiting for this answer');
}
