import { scopeOf } from '#libs/approvals';
import { recordEvent } from '#libs/audit';
import { applyEffects, isStored, locksFor, readStoredState } from '#libs/check-state';
import { DatabaseUnavailable } from '#libs/database';
import type { Decision, Effect, State, StateQuery } from '#libs/policy/engine';
import { refusalText } from '../refusal.js';
import type { Call, Committed, Prepared } from '../request.js';
import { ANSWERED, type Stop } from '../step.js';
import { askerOf } from './approval-request.js';
import { callEvent, recordNotRun } from './call-events.js';

export interface Attempt {
  readonly call: Call;
  readonly prepared: Prepared;
  readonly queries: readonly StateQuery[];
  readonly continuation: Committed['continuation'];
  /** Given the state in PostgreSQL, if any is needed. Without a decision, nothing is committed. */
  readonly judge: (stored?: State) => Decision | undefined;
}

const has = ({ effects }: Decision, wanted: Effect['kind']): boolean =>
  effects.some(({ kind }) => kind === wanted);

/** A completion is not recorded, and a call that goes on waiting for one approval is recorded once. */
const needsRecord = ({ kind, waited }: Call, { decision, approval }: Committed): boolean =>
  kind !== 'completion' &&
  !(decision.verdict.decision === 'hold' && approval?.id === waited?.approval.id);

/**
 * No record, no call. A decision's record and its effects are stored together, and only if the
 * snapshot is still current. Gives nothing if it is not.
 */
export async function commit(attempt: Attempt): Promise<Committed | undefined> {
  const { call, prepared, queries } = attempt;
  const telemetry = call.kind === 'call' ? call.exchange.telemetry : undefined;
  let last: Decision | undefined;
  const judge: Attempt['judge'] = (stored) => (last = attempt.judge(stored));
  telemetry?.committing();
  try {
    const needsState = !prepared.failure && (call.waited !== undefined || queries.some(isStored));
    let committed = needsState ? undefined : await inGroupCommit(attempt, judge());
    if (!prepared.failure) committed ??= await inTransaction(attempt, judge);
    telemetry?.committed();
    if (committed && needsRecord(call, committed))
      telemetry?.decided(call, committed.decision.verdict);
    return committed;
  } catch (error) {
    if (!(error instanceof DatabaseUnavailable)) throw error;
    telemetry?.committed('audit_unavailable');
    // If its `allow` is stored after all, the chain must not leave the outcome open.
    if (error.mayHaveCommitted && last?.verdict.decision === 'allow' && call.kind !== 'completion')
      recordNotRun(call, 'its record was not confirmed in time', 'audit_unavailable');
    throw error;
  }
}

/** One statement, shared with all tenants' calls. It declines a stale call, and one that may have an open approval. */
async function inGroupCommit(
  { call, prepared, continuation }: Attempt,
  decision: Decision | undefined,
): Promise<Committed | undefined> {
  if (!decision || decision.effects.some(isStored)) return undefined;
  const { services, tenant, caller, subject, confirmed } = call;
  const committed = { prepared, decision, continuation, approval: call.waited?.approval };
  if (!needsRecord(call, committed)) return committed;
  const isStoredNow = await services.audit.commit(tenant.keyring, callEvent(call, committed), {
    version: confirmed ? undefined : tenant.version,
    approvalScope: prepared.failure ? undefined : scopeOf(caller.id, subject),
  });
  return isStoredNow ? committed : undefined;
}

/** The state is read, judged and changed under one lock, so racing calls see each other's effects. */
async function inTransaction(
  { call, prepared, queries, continuation }: Attempt,
  judge: Attempt['judge'],
): Promise<Committed | undefined> {
  const { services, tenant, caller, confirmed } = call;
  const { keyring } = tenant;
  const asker = { ...(await askerOf(call)), continues: continuation?.callId };
  return services.transactions.run(
    tenant.id,
    locksFor(tenant.id, caller.id, queries),
    async (tx, version) => {
      const isStale = version !== tenant.version;
      if (isStale && !confirmed) return undefined;
      const stored = await readStoredState(tx, asker, queries, { lock: true });
      const decision = judge(stored.state);
      // People are not asked on the word of a stale snapshot, even one that was current on arrival.
      if (!decision || (isStale && has(decision, 'askApproval'))) return undefined;
      const joined = await applyEffects({ ...tx, keyring }, asker, stored, decision);
      const approval = joined ?? call.waited?.approval;
      const isUnneeded = decision.verdict.decision === 'allow' && !has(decision, 'spendApproval');
      const committed = isUnneeded
        ? { prepared, decision, continuation, voidedApproval: approval?.id }
        : { prepared, decision, continuation, approval };
      if (needsRecord(call, committed)) await recordEvent(tx, keyring, callEvent(call, committed));
      return committed;
    },
  );
}

export function refuseUnrecorded(call: Call, error: DatabaseUnavailable): Stop {
  const { exchange, services, tenant, caller } = call;
  const code = 'audit_unavailable';
  exchange.telemetry?.rejected(call, code);
  services.rejections.add(tenant.keyring, {
    type: 'request.refused',
    actor: caller.id,
    code,
    address: exchange.address,
  });
  const reason = `it cannot be recorded just now, as ${error.reason}, so it was not run; try again shortly`;
  exchange.reply.answer(refusalText(call, { code, reason }));
  return ANSWERED;
}
