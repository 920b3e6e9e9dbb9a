import { isLong } from '#libs/platform/state';
import type { Authenticated } from '../request.js';
import { RateLimited } from '../rejection.js';
import { UNCONFIRMED, type Stop } from '../step.js';

/** Both windows are spent together, so one caller's refused flood costs its tenant nothing. */
export async function floodLimit(request: Authenticated): Promise<Authenticated | Stop> {
  const { exchange, services, tenant, caller, confirmed } = request;
  const windows = [
    {
      key: `{${tenant.id}}/caller/${caller.id}/${exchange.address}`,
      rate: tenant.policy.perCaller,
      rule: 'limits.perCaller',
      whose: 'this caller (limits.perCaller)',
    },
    {
      key: `{${tenant.id}}/tenant`,
      rate: tenant.rate ?? services.config.tenantRate,
      rule: tenant.rate ? 'quotas.rate' : 'GATEHOUSE_TENANT_RATE',
      whose: tenant.rate ? 'this tenant (its quota)' : 'this tenant (GATEHOUSE_TENANT_RATE)',
    },
  ];
  // A use of a long window is not given back, so it is not made on the word of a stale snapshot.
  if (!confirmed && windows.some(isLong)) return UNCONFIRMED;

  // Named by the quota, so that a request counted on a stale snapshot also meets a new one.
  const exceeded = await exchange.spendOnce(tenant.rate?.text ?? 'flood', windows, (some) =>
    services.limiter.spend(tenant.id, some),
  );
  return exceeded ? new RateLimited(request, exceeded) : request;
}
