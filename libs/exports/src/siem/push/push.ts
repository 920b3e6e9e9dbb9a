import { setTimeout as sleep } from 'node:timers/promises';
import { v5 as uuidFrom } from 'uuid';
import { Tenant } from '#libs/database';
import { post, unsent, type DeliveryContext } from '#libs/exports/webhooks';
import { Keyring } from '#libs/keyring';
import { announceFailing } from './announce.js';
import { nextEvents } from './batch.js';
import { deliver, faultIn, passable, tookAny, type Outcome } from './deliver.js';
import { openSiemEndpoint, type SiemEndpoint } from './endpoint.js';
import {
  claim,
  failuresAfter,
  LEASE_MS,
  renew,
  settle,
  type Leased,
  type Settlement,
  type Work,
} from './lease.js';
import { PUSH_LIMITS } from './limits.js';
import { failed, type Receiver } from './protocols/protocol.js';
import { eventsOf, hasRejected, recordOutcomes } from './rejected.js';

function receiverOf(
  { database, egress }: DeliveryContext,
  leased: Leased,
  endpoint: SiemEndpoint,
): Receiver {
  const { tenantId, id, revision, failures, lastError } = leased;
  return {
    ...endpoint,
    attemptId: uuidFrom(`${revision} ${lastError?.at}`, id),
    failures,
    sleep,
    // A request must end within its lease, or it could cross another worker's.
    async post(request) {
      const lastStart = performance.now() + LEASE_MS - PUSH_LIMITS.timeoutMs;
      const isOurs = await database.forTenant(tenantId, (tx) => renew(tx, leased));
      if (!isOurs || performance.now() > lastStart) throw new Error('the worker took too long');
      const { timeoutMs, answerBytes } = PUSH_LIMITS;
      return post(egress, { ...request, answerBytes }, timeoutMs);
    },
  };
}

async function send(context: DeliveryContext, leased: Leased): Promise<Outcome[]> {
  const { tenantId, format, batchSize, retried } = leased;
  const { endpoint, ...read } = await context.database.forTenant(tenantId, async (tx) => ({
    endpoint: openSiemEndpoint(await Keyring.load(tx, context.config.masterKey), leased),
    tenant: await tx.manager.findOneByOrFail(Tenant, { id: tenantId }),
    events: await (retried.length > 0 ? eventsOf(tx, retried) : nextEvents(tx, leased)),
  }));
  return deliver(receiverOf(context, leased, endpoint), { ...read, format, batchSize, retried });
}

/** What follows from the outcomes, and those of them that are final for this attempt. */
function judged(leased: Leased, outcomes: readonly Outcome[]): [Settlement, readonly Outcome[]] {
  const failure = faultIn(outcomes, 'failed');
  // To be refused again is no news, and must not make new events wait.
  if (leased.retried.length > 0) return [{ delivered: tookAny(outcomes), failure }, outcomes];

  const passed = passable(outcomes, leased.failures);
  const last = passed.at(-1)?.event;
  const settlement = {
    end: last && { cursorSeq: last.seq, cursorHash: last.hash, cursorTime: last.time },
    delivered: last && tookAny(outcomes),
    failure: failure ?? (tookAny(outcomes) ? undefined : faultIn(outcomes, 'refused')),
    refusal: faultIn(passed, 'refused'),
  };
  return [settlement, passed];
}

async function attempt(
  context: DeliveryContext,
  tenantId: string,
  id: string,
  work: Work,
): Promise<boolean> {
  const { config, database } = context;
  const leased = await database.forTenant(tenantId, (tx) => claim(tx, id, work));
  if (!leased) return false;
  const [settlement, final] = await send(context, leased).then(
    (outcomes) => judged(leased, outcomes),
    (error: unknown): [Settlement, Outcome[]] => [
      { failure: failed(null, String(unsent(error).attempt.error)) },
      [],
    ],
  );
  // One transaction, so that the cursor never passes a refused event that is not set aside.
  await database.forTenant(tenantId, async (tx) => {
    if (!(await settle(tx, leased, settlement))) return;
    const { failure, refusal } = settlement;
    // Once for each spell, since the receiver may well refuse the notice too.
    if (refusal && !(await hasRejected(tx, leased)))
      await announceFailing(tx, config.masterKey, leased, 'rejected', refusal);
    if (failure && failuresAfter(leased, settlement) === PUSH_LIMITS.failuresBeforeNotice)
      await announceFailing(tx, config.masterKey, leased, 'failures', failure);
    await recordOutcomes(tx, leased, final, leased.retried);
  });
  return !settlement.failure;
}

/**
 * Sends a destination's next batch, and then those of its rejected events that are due. It says
 * whether to go on. Nothing is stored until the receiver has answered, so a crash repeats a batch
 * and never skips one.
 */
export async function pushNext(
  context: DeliveryContext,
  tenantId: string,
  id: string,
): Promise<boolean> {
  const sentNew = await attempt(context, tenantId, id, 'new events');
  return (await attempt(context, tenantId, id, 'rejected events')) || sentNew;
}
