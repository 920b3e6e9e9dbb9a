import { extend } from '#libs/base/hot-path';
import { isLong } from '#libs/platform/state';
import type { Call } from '../request.js';
import { retryAfter } from '../rejection.js';
import { objecting, type Outcome } from '../step.js';
import { isRepeat } from './approve.js';

/** It comes after the other checks, so that a refused call uses none of the allowance. */
export async function toolLimit(call: Call): Promise<Outcome | undefined> {
  const { exchange, services, tenant, caller, subject, continuation } = call;
  if (continuation || (await isRepeat(call))) return undefined;
  const key = `{${tenant.id}}/${subject.kind ?? 'tool'}/${caller.id}/${subject.server}/${subject.name}`;
  const windows = tenant.policy.limitsOf(subject).map((limit) => extend(limit, { key }));
  // A use of a long window is not given back. On a stale snapshot, `record` has the call decided again.
  if (windows.some(isLong) && (await isStale(call)))
    return { decision: 'deny', code: 'rate_limited', reason: 'its limits have just changed' };

  const exceeded = await exchange.spendOnce('tool', windows, (some) =>
    services.limiter.spend(tenant.id, some),
  );
  if (!exceeded) return undefined;

  const { rule } = exceeded.window;
  const rate = exceeded.window.rate.text;
  const retryAfterSeconds = retryAfter(exceeded.retryAfterMs);
  const reason = `it is over the limit of ${rate} calls of this ${subject.kind ?? 'tool'} (${rule}); try again in ${retryAfterSeconds} s`;
  const observed = tenant.policy.observes;
  return objecting([{ code: 'rate_limited', rule, rate, reason, retryAfterSeconds, observed }]);
}

async function isStale({ services, tenant, confirmed }: Call): Promise<boolean> {
  return !confirmed && (await services.tenants.confirm(tenant.slug))?.version !== tenant.version;
}
