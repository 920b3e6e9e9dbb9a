import { DatabaseUnavailable } from '#libs/database';
import { judge, needsOf, type Refusal } from '#libs/policy/engine';
import { commit, refuseUnrecorded, type Attempt } from '../recording/commit.js';
import { refusalFor, refusalText } from '../refusal.js';
import type { Call, Committed, DecidedCall, Prepared, RecordedCall } from '../request.js';
import { ANSWERED, Stop, UNCONFIRMED } from '../step.js';
import { abandon, isAbandoned, waitForApproval } from './hold.js';
import { asOf, prepare } from './prepare.js';
import { Reservations } from './reservations.js';

/**
 * The one loop: prepare, load state, judge, commit. Nothing has happened before the commit, so a
 * stale snapshot or an ended wait simply starts it again. Only a call that may run comes out.
 */
export async function decide([first, firstPrepared]: readonly [Call, Prepared]): Promise<
  RecordedCall | Stop
> {
  let [call, prepared] = [first, firstPrepared];
  try {
    for (;;) {
      const decided = await decideOnce(call, prepared);
      if (decided instanceof Stop) {
        // A stale call that has not waited is admitted anew, since its credential may be no longer good.
        if (decided !== UNCONFIRMED || !call.confirmed) return decided;
        if (isAbandoned(call)) return abandon(call);
      } else {
        const { verdict } = decided.committed.decision;
        if (verdict.decision === 'allow') return decided as RecordedCall;
        if (verdict.decision === 'deny') return refuse(decided, verdict);
        const waited = await waitForApproval(decided, verdict);
        if (waited instanceof Stop) return waited;
        call = { ...call, waited };
      }
      call = asOf(await call.services.tenants.confirm(call.tenant.slug), call);
      prepared = await prepare(call);
    }
  } catch (error) {
    if (error instanceof DatabaseUnavailable) return refuseUnrecorded(call, error);
    throw error;
  }
}

function refuse(call: DecidedCall, refusal: Refusal): Stop {
  call.exchange.reply.answer(refusalText(call, refusal));
  return ANSWERED;
}

export async function decideOnce(
  call: Call,
  prepared: Prepared,
  isAboutToRun = false,
): Promise<DecidedCall | Stop> {
  const { input, plan, failure } = prepared;
  const queries = failure ? [] : needsOf(input, plan);
  // A call that may have to wait takes no place in a window until it is known to run.
  const onlyLooks = !isAboutToRun && queries.some(({ kind }) => kind === 'approval');
  const reservations = new Reservations(call);

  let withheld: 'to reserve' | 'abandoned' | undefined;
  const judgeCall: Attempt['judge'] = (stored) => {
    if (failure) return { verdict: { decision: 'deny', ...failure }, effects: [], observed: [] };
    const state = reservations.addTo(stored);
    const decision = judge(input, plan, state);
    withheld = undefined;
    if (decision.verdict.decision !== 'allow') return decision;
    if (state.approval?.status === 'approved' && isAbandoned(call)) withheld = 'abandoned';
    else if (onlyLooks) withheld = 'to reserve';
    return withheld ? undefined : decision;
  };

  let committed: Committed | undefined;
  try {
    await reservations.load(queries, onlyLooks);
    const { continuation } = reservations;
    committed = await commit({ call, prepared, queries, continuation, judge: judgeCall });
  } catch (error) {
    await reservations.giveBack();
    if (failure || error instanceof DatabaseUnavailable) throw error;
    return decideOnce(call, { ...prepared, failure: refusalFor(call, error) });
  }
  await reservations.giveBackUnused(committed?.decision);
  if (committed) return { ...call, committed, reservations, recordedAt: performance.now() };
  if (withheld === 'abandoned') return abandon(call);
  return withheld ? decideOnce(call, prepared, true) : UNCONFIRMED;
}
