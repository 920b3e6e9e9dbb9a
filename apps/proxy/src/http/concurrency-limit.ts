import { Overloaded } from '#libs/platform/inbound';
import type { Authenticated, Parsed } from '../request.js';
import { Overload } from '../rejection.js';

/** A request keeps its slot until the client has taken its answer, or has gone. */
export function acquireSlot(request: Authenticated): Authenticated | Overload {
  const { exchange, services, tenant, caller } = request;
  if (exchange.slot) return request;
  services.connections.trust(exchange.request);
  const slot = services.concurrency.take(tenant.id, caller.id);
  if (slot instanceof Overloaded) return new Overload(request, slot);
  exchange.slot = slot;
  return request;
}

/** A caller at its limit can still cancel a call, answer a server's question and end a session. */
export function refusePastLimit(request: Parsed): Parsed | Overload {
  const limit = request.exchange.slot?.pastLimit;
  return limit && request.message?.kind === 'request' ? new Overload(request, limit) : request;
}
