import { LIMITS } from '#libs/platform/config';
import { RawObject } from '#libs/base/json';
import { LOG_LEVELS } from '#libs/mcp';
import type { Asked } from '../request.js';
import { Rejection } from '../rejection.js';

export async function setLogLevel(request: Asked): Promise<RawObject | Rejection> {
  const { session, message } = request;
  const { level } = message.params;
  if (typeof level !== 'string' || !LOG_LEVELS.includes(level)) {
    return new Rejection(
      request,
      'invalid_params',
      `params.level must be one of ${LOG_LEVELS.join(', ')}`,
    );
  }
  await Promise.all([session.upstreams.setLogLevel(level), session.replicas?.setLogLevel(level)]);
  return RawObject.EMPTY;
}

export async function unsubscribe(request: Asked): Promise<RawObject | Rejection> {
  const { session, message } = request;
  const { uri } = message.params;
  if (typeof uri !== 'string')
    return new Rejection(request, 'invalid_params', 'params.uri must be a string');

  // Nobody can have subscribed to it.
  if (uri.length > LIMITS.uriLength) return RawObject.EMPTY;
  await Promise.all([session.upstreams.unsubscribe(uri), session.replicas?.unsubscribed(uri)]);
  return RawObject.EMPTY;
}
