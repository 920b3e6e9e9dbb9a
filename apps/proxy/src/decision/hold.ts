import type { Approval } from '#libs/database';
import type { Verdict } from '#libs/policy/engine';
import { recordNotRun } from '../recording/call-events.js';
import { refusalText } from '../refusal.js';
import type { Call, DecidedCall } from '../request.js';
import { ANSWERED, type Stop } from '../step.js';

/** Waits until something happens that may decide the call. If its time is up first, it is answered. */
export async function waitForApproval(
  call: DecidedCall,
  pending: Extract<Verdict, { decision: 'hold' }>,
): Promise<NonNullable<Call['waited']> | Stop> {
  const { exchange, services } = call;
  const { approval } = call.committed;
  if (!approval) throw new Error('a call is held without an approval');
  const since = call.waited?.since ?? Date.now();
  // Only the words with which it first joined this approval tell of an earlier one that expired.
  const { reason } = call.waited?.approval.id === approval.id ? call.waited : pending;
  const waited = { since, approval, reason };
  const deadline = since + pending.holdMs;
  const expiry = approval.expiresAt.getTime();
  const mayWait = (): boolean => Date.now() < deadline && services.approvals.hasRoomFor(approval);
  const wasWoken = mayWait() && (await wait(call, approval, Math.min(deadline, expiry)));

  if ((await services.sessions.wasCancelled(call.session, call.message.id)) || isAbandoned(call))
    return abandon({ ...call, waited });
  const isDue = Date.now() >= expiry || (wasWoken && !services.approvals.isClosed) || mayWait();
  // Redis may have lost the session of a client that still waits, so that one gets an answer.
  if (isDue && !(await services.sessions.hasEnded(call.session))) return waited;
  exchange.reply.answer(
    refusalText(call, { ...pending, reason }, 'Gatehouse has not run this call yet'),
  );
  return ANSWERED;
}

/** Resolves to false if nothing happened until then. */
async function wait(
  { exchange, services, tenant }: Call,
  approval: Approval,
  until: number,
): Promise<boolean> {
  const { reply, cancellation } = exchange;
  reply.stayAlive();
  const began = performance.now();
  let stops: (() => void)[] = [];
  const wasWoken = await new Promise<boolean>((resolve) => {
    const wake = (): void => resolve(true);
    const timer = setTimeout(() => resolve(false), until - Date.now() + 1);
    cancellation.addEventListener('abort', wake);
    if (cancellation.aborted) wake();
    stops = [
      () => clearTimeout(timer),
      () => cancellation.removeEventListener('abort', wake),
      reply.onClose(wake),
      services.approvals.follow(approval, wake),
      services.changes.follow(tenant, wake),
    ];
  });
  for (const stop of stops) stop();
  exchange.telemetry?.waited(performance.now() - began);
  return wasWoken;
}

export const isAbandoned = ({ exchange }: Call): boolean =>
  !exchange.reply.isOpen || exchange.cancellation.aborted;

/** The approval stays open, for the client that repeats the call. */
export function abandon(call: Call): Stop {
  const { exchange } = call;
  recordNotRun(call, 'the client cancelled it or left');
  exchange.telemetry?.ended(call, { outcome: 'not_run' });
  exchange.reply.end();
  return ANSWERED;
}
