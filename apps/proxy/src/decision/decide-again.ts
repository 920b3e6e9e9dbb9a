import { locate } from '../tenants/catalog.js';
import { examined } from './examine.js';
import type { Call } from '../request.js';
import { DECIDE_AGAIN, refusalFor, refused, type Step } from '../step.js';

/** Repeats the steps for a call that has waited, on what is true of its tenant by then. */
export function untilDecided<Out>(steps: Step<Call, Out>): Step<Call, Out> {
  return async (call) => {
    let outcome = await steps(call);
    while (outcome === DECIDE_AGAIN)
      outcome = await steps(
        await asOfNow(call).catch((error: unknown) => refused(call, refusalFor(call, error))),
      );
    return outcome;
  };
}

/** A token that was good on arrival may expire during the wait; only its revocation counts. */
async function asOfNow(call: Call): Promise<Call> {
  const tenant = await call.services.tenants.confirm(call.tenant.slug);
  const caller = tenant && call.callerIn(tenant);
  if (!caller)
    return refused(
      { ...call, confirmed: true },
      { code: 'credential_revoked', reason: 'its credential was revoked' },
    );
  const { kind = 'tool', server, name } = call.subject;
  return examined({
    ...call,
    confirmed: true,
    tenant,
    caller,
    tool: undefined,
    examination: undefined,
    ...locate(tenant, kind, server, name),
  });
}
