import { spendApproval } from '#libs/approvals';
import { recordEvent, type AuditEvent } from '#libs/audit';
import { DatabaseUnavailable, type Approval } from '#libs/database';
import { abandon, isAbandoned } from '../decision/hold.js';
import { callEvent } from './call-events.js';
import type { Call, RecordedCall } from '../request.js';
import { refusalText } from '../refusal.js';
import { ANSWERED, DECIDE_AGAIN, UNCONFIRMED, type Stop } from '../step.js';
import { notAllowed } from '../decision/permit.js';

/** No record, no call. The commit also proves that the decision was made on a current snapshot. */
export async function record(call: Call): Promise<RecordedCall | Stop> {
  const { exchange, services, tenant, caller, host, confirmed, approval } = call;
  const verdict =
    call.verdict && (host || call.verdict.decision === 'deny') ? call.verdict : notAllowed(call);
  try {
    const event = callEvent(call, verdict);
    if (approval && verdict.decision === 'allow') {
      if (isAbandoned(call)) return abandon(call);
      exchange.observation?.committing();
      if (!(await commitSpending(call, approval, event))) return DECIDE_AGAIN;
    } else {
      const version = confirmed ? null : tenant.version;
      exchange.observation?.committing();
      if ((await services.audit.commit(tenant.keyring, event, version)) === 'stale')
        return UNCONFIRMED;
    }
  } catch (error) {
    if (!(error instanceof DatabaseUnavailable)) throw error;
    const code = 'audit_unavailable';
    exchange.observation?.committed(code);
    exchange.observation?.rejected(call, code);
    services.rejections.add(tenant.keyring, {
      type: 'request.refused',
      actor: caller.id,
      code,
      address: exchange.address,
    });
    exchange.reply.answer(
      refusalText(call, {
        code,
        reason: `it cannot be recorded just now, as ${error.reason}, so it was not run; try again shortly`,
      }),
    );
    return ANSWERED;
  } finally {
    exchange.observation?.committed();
  }

  exchange.observation?.decided(call, verdict);
  if (verdict.decision === 'allow' && host) return { ...call, host, recordedAt: performance.now() };
  exchange.reply.answer(
    refusalText(call, verdict.decision === 'deny' ? verdict : notAllowed(call)),
  );
  return ANSWERED;
}

/** The approval is spent if and only if the call is recorded. */
function commitSpending(
  { services, tenant, callId }: Call,
  { id }: Approval,
  event: AuditEvent,
): Promise<boolean> {
  return services.database.forTenant(tenant.id, async (tx) => {
    const spent = await spendApproval({ ...tx, keyring: tenant.keyring }, id, callId);
    if (spent) await recordEvent(tx, tenant.keyring, event);
    return spent;
  });
}
