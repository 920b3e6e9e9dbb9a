import { Overloaded } from '#libs/platform/inbound';
import { extend } from '#libs/base/hot-path';
import { readClientMessage } from './read-message.js';
import type { Authenticated, Parsed } from '../request.js';
import { Overload, Rejection } from '../rejection.js';
import { UNCONFIRMED, type Stop } from '../step.js';

const JSON_IN_UTF8 = /^application\/json *(; *charset="?utf-?8"? *)?;?$/i;

/** Everything after this is decided on the body, never on headers. */
export async function parse(request: Authenticated): Promise<Parsed | Stop> {
  const { exchange, services } = request;
  if (exchange.request.method !== 'POST') return request;
  if (
    !JSON_IN_UTF8.test(exchange.header('content-type') ?? '') ||
    (exchange.header('content-encoding') ?? 'identity') !== 'identity'
  ) {
    return new Rejection(
      request,
      'unsupported_media_type',
      'the body must be uncompressed UTF-8, with Content-Type: application/json',
    );
  }

  const confirmedTooEarly = request.confirmed && !exchange.body;
  const message = await (exchange.body ??= readClientMessage(
    exchange,
    services.config.maxRequestBytes,
    request.tenant.id,
  ));
  // A client can hold its body back for minutes, and its key may be revoked meanwhile.
  if (confirmedTooEarly) return UNCONFIRMED;
  if (message instanceof Overloaded) return new Overload(request, message);
  if (message.kind !== 'fault') return extend(request, { message });
  const { code, reason } = message;
  return new Rejection(
    request,
    code,
    reason,
    code === 'request_timeout' ? { connection: 'close' } : {},
  );
}
