import { Overloaded } from '#libs/platform/inbound';
import type { Authenticated, Parsed } from '../request.js';
import { Overload } from '../rejection.js';

/** A request keeps its seat until the client has taken its answer, or has gone. */
export function takeSeat(request: Authenticated): Authenticated | Overload {
  const { exchange, services, tenant, caller } = request;
  if (exchange.seat) return request;
  services.connections.trust(exchange.request);
  const seat = services.seats.take(tenant.id, caller.id);
  if (seat instanceof Overloaded) return new Overload(request, seat);
  exchange.seat = seat;
  return request;
}

/** A caller at its limit can still cancel a call, answer a server's question and end a session. */
export function keepSeat(request: Parsed): Parsed | Overload {
  const limit = request.exchange.seat?.pastLimit;
  return limit && request.message?.kind === 'request' ? new Overload(request, limit) : request;
}
