import { isLong, overRequestLimit, requestWindows } from '#libs/check-state';
import { RateLimited } from '../rejection.js';
import type { Authenticated } from '../request.js';
import { UNCONFIRMED, type Stop } from '../step.js';

/** It comes before the body is read, so that a flood costs no parsing. */
export async function floodLimit(request: Authenticated): Promise<Authenticated | Stop> {
  const { exchange, services, tenant, caller, confirmed } = request;
  const windows = requestWindows(caller.id, exchange.address, {
    perCaller: tenant.policy.perCaller,
    quota: tenant.rate,
    byDefault: services.config.tenantRate,
  });
  // A use of a long window is not given back, so it is not made on the word of a stale snapshot.
  if (!confirmed && windows.some(isLong)) return UNCONFIRMED;

  // A request that is decided again keeps its place, unless the newer snapshot has other rates.
  const rates = windows.map(({ rate }) => rate.text).join();
  if (exchange.counted?.rates === rates) return request;
  await exchange.uncount();
  const reserved = await services.limiter.reserve(tenant.id, windows);
  if ('window' in reserved) return new RateLimited(request, overRequestLimit(reserved));
  exchange.counted = { rates, reserved };
  return request;
}
