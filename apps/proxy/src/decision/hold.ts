import type { Approval } from '#libs/database';
import type { Demand } from '#libs/policy';
import { callEvent, resultEvent } from '../recording/call-events.js';
import type { Call } from '../request.js';
import { refusalText, type Refusal } from '../refusal.js';
import { ANSWERED, DECIDE_AGAIN, type Stop } from '../step.js';

type HeldCall = Call & { readonly approval: Approval };

/** Keeps a call waiting until something happens that may decide it, or until its time is up. */
export async function hold(call: HeldCall, demands: readonly Demand[]): Promise<Stop> {
  const { exchange, services, tenant, approval } = call;
  const pending: Refusal = {
    code: 'approval_pending',
    rule: demands[0]?.rule,
    reason: `a person must approve it first, and has been asked. To go on waiting, repeat the identical call; changed arguments need a new approval. The request expires at ${approval.expiresAt.toISOString()}`,
  };
  const since = exchange.held?.since ?? Date.now();
  if (exchange.held?.approval.id !== approval.id) {
    const verdict = { decision: 'hold', ...pending } as const;
    exchange.observation?.committing();
    await services.audit.commit(tenant.keyring, callEvent(call, verdict), null);
    exchange.observation?.committed();
    exchange.observation?.decided(call, verdict);
  }
  exchange.held = { since, approval };
  // If it was approved once and another call spent that, this one is back to leaving no marks.
  exchange.approved = false;

  const deadline = since + Math.min(...demands.map(({ holdMs }) => holdMs));
  const expiry = approval.expiresAt.getTime();
  const mayWait = (): boolean => Date.now() < deadline && services.approvals.hasRoomFor(approval);
  const wasWoken = mayWait() && (await wait(call, Math.min(deadline, expiry)));

  if ((await services.sessions.wasCancelled(call.session, call.message.id)) || isAbandoned(call))
    return abandon(call);
  const isDue = Date.now() >= expiry || (wasWoken && !services.approvals.isClosed) || mayWait();
  // Redis may have lost the session of a client that still waits, so that one gets an answer.
  if (isDue && !(await services.sessions.hasEnded(call.session))) return DECIDE_AGAIN;
  exchange.reply.answer(refusalText(call, pending, 'Gatehouse has not run this call yet'));
  return ANSWERED;
}

/** Resolves to false if nothing happened until then. */
async function wait(
  { exchange, services, tenant, approval }: HeldCall,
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
  exchange.observation?.waited(performance.now() - began);
  return wasWoken;
}

export const isAbandoned = ({ exchange }: Call): boolean =>
  !exchange.reply.isOpen || exchange.cancellation.aborted;

/** The approval stays open, for the client that repeats the call. */
export function abandon(call: Call): Stop {
  const { exchange, services, tenant } = call;
  const recordedAt = performance.now() - (Date.now() - (exchange.held?.since ?? Date.now()));
  services.audit.commitSoon(
    tenant.keyring,
    resultEvent(
      { ...call, recordedAt },
      { outcome: 'not_run', cause: 'the client cancelled it or left' },
    ),
  );
  exchange.observation?.ended(call, { outcome: 'not_run' });
  exchange.reply.end();
  return ANSWERED;
}
