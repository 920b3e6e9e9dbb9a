import { DatabaseUnavailable } from '#libs/database';
import { Overloaded } from '#libs/platform/inbound';
import { StateUnavailable } from '#libs/platform/state';
import type { Exchange } from './exchange/exchange.js';
import type { Arrival } from './request.js';
import { RequestTelemetry } from './telemetry/request-telemetry.js';
import { pipeline } from './pipeline.js';
import { Overload, Rejection } from './rejection.js';
import type { Services } from './services.js';
import { ANSWERED, UNCONFIRMED } from './step.js';

/**
 * A request is first decided on the cached snapshot, which the commit of its record confirms for
 * free. Any other outcome is decided once more, on a snapshot confirmed since the request arrived.
 */
export async function serve(exchange: Exchange, services: Services): Promise<void> {
  const arrival: Arrival = { exchange, services, confirmed: false };
  try {
    if (exchange.path === '/readyz' || exchange.path === '/healthz')
      return await reportHealth(arrival);
    exchange.telemetry =
      services.telemetry && new RequestTelemetry(services.telemetry, exchange.request);
    let outcome = await pipeline.run(arrival);
    if (outcome !== ANSWERED) outcome = await pipeline.run({ ...arrival, confirmed: true });
    if (outcome === UNCONFIRMED) outcome = await pipeline.run({ ...arrival, confirmed: true });
    if (outcome instanceof Rejection) outcome.deliver();
    else if (outcome !== ANSWERED) throw new Error('the pipeline ended without an answer');
  } catch (error) {
    explain(arrival, error).deliver();
  } finally {
    exchange.finish();
    exchange.telemetry?.end();
  }
}

export function rejectOverloaded(exchange: Exchange, services: Services): void {
  services.telemetry?.metrics?.rejected('overloaded');
  const cause = new Overloaded('too many requests are waiting', 503);
  new Overload({ exchange, services, confirmed: false }, cause).deliver();
}

export function explain(arrival: Arrival, error: unknown): Rejection {
  const later = { 'retry-after': 1 };
  if (error instanceof DatabaseUnavailable)
    return new Rejection(arrival, 'audit_unavailable', error.reason, later);
  if (error instanceof StateUnavailable)
    return new Rejection(arrival, 'state_unavailable', 'Redis is unavailable', later);
  arrival.services.log.error(
    { err: error, ...arrival.exchange.telemetry?.logFields },
    'a request failed',
  );
  return new Rejection(
    arrival,
    'internal_error',
    "it failed, and the operator's log has the cause",
  );
}

async function reportHealth({ exchange, services }: Arrival): Promise<void> {
  if (exchange.path === '/healthz') return exchange.reply.json(200, '{"status":"ok"}');
  if (!services.connections.isKeepingAlive)
    return exchange.reply.json(503, '{"status":"draining"}');
  const fault = await services.database.fault();
  const unavailable = fault ? ['database'] : [];
  if (!(await services.state.isReachable())) unavailable.push('redis');
  const ok = unavailable.length === 0;
  exchange.reply.json(
    ok ? 200 : 503,
    JSON.stringify(
      ok ? { status: 'ok' } : { status: 'unavailable', unavailable, reason: fault?.reason },
    ),
  );
}
