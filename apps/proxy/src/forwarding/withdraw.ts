import { locate } from '../tenants/catalog.js';
import { charged, isHeavy, isInDebt, permissionInThread } from '../decision/examine.js';
import type { Call, RecordedCall, Verdict } from '../request.js';
import type { Refusal } from '../refusal.js';
import { refusalFor } from '../step.js';
import type { Snapshot } from '../tenants/snapshot.js';
import { notSuspended } from '../decision/not-suspended.js';
import { permit, permitByName } from '../decision/permit.js';

export class Withdrawn extends Error {
  constructor(readonly refusal: Refusal) {
    super('the caller may no longer make this call');
  }
}

/** Cancels a running call when a change to its tenant forbids it. */
export function withdrawIfForbidden(call: RecordedCall): void {
  const { exchange, services, tenant } = call;
  let wanted: Call | undefined = call;
  let queue: Promise<void> | undefined;

  const enforce = (verdict: Verdict): void => {
    if (verdict.decision === 'deny') exchange.cancellation.abort(new Withdrawn(verdict));
  };
  const fail = (error: unknown): void => enforce({ decision: 'deny', ...refusalFor(call, error) });

  // A call has one task at a time, and none for a change that is superseded or comes after its end.
  const judgeInThread = (now: Call): void => {
    if (!wanted || groundsOf(now) === groundsOf(wanted)) return;
    wanted = now;
    queue = Promise.resolve(queue).then(() =>
      wanted === now ? permissionInThread(now).then(enforce, fail) : undefined,
    );
  };

  const judge = (latest: Snapshot): void => {
    const caller = call.callerIn(latest);
    if (!caller)
      return enforce({
        decision: 'deny',
        code: 'credential_revoked',
        reason: 'its credential was revoked',
      });
    const { kind = 'tool', server, name } = call.subject;
    const now = { ...call, caller, tenant: latest, ...locate(latest, kind, server, name) };
    const verdict = notSuspended(now) ?? permitUnlessHeavy(now);
    if (verdict) enforce(verdict);
    else judgeInThread(now);
  };

  const stopFollowing = services.changes.follow(tenant, (latest) => {
    try {
      judge(latest);
    } catch (error) {
      fail(error);
    }
  });
  exchange.whenFinished(() => {
    stopFollowing();
    wanted = undefined;
  });
}

/** Gives no verdict where a thread must. */
function permitUnlessHeavy(call: Call): Verdict | undefined {
  if (!isHeavy(call)) return permit(call);
  if (call.host && isInDebt(call)) return undefined;
  const verdict = charged(call, () => permitByName(call));
  return verdict.decision === 'allow' ? undefined : verdict;
}

/** What a change can alter of all that the allow and deny rules read. */
function groundsOf({ tenant, caller: { name, email, roles, claims }, subject }: Call): string {
  return JSON.stringify([tenant.policyVersion, name, email, roles, claims, subject.annotations]);
}
