import { post, unsent, type DeliveryContext } from '#libs/exports/webhooks';
import { nextBatch, type Batch } from './batch.js';
import { claim, LEASE_MS, settle } from './lease.js';
import { PUSH_LIMITS } from './limits.js';

/**
 * Sends a destination's next batch, and says whether it was taken. The cursor moves only after a
 * 2xx, so a crash repeats a batch and never skips one.
 */
export async function pushNext(
  { config, database, egress }: DeliveryContext,
  tenantId: string,
  id: string,
): Promise<boolean> {
  const lastStart = Date.now() + LEASE_MS - PUSH_LIMITS.timeoutMs;
  const leased = await database.forTenant(tenantId, (tx) => claim(tx, id));
  if (!leased) return false;

  let batch: Batch;
  try {
    batch = await database.forTenant(tenantId, (tx) => nextBatch(tx, config.masterKey, leased));
    // A request must end within its lease, or it could cross another worker's.
    if (Date.now() > lastStart) throw new Error('the worker took too long to read the records');
  } catch (error) {
    await database.forTenant(tenantId, (tx) => settle(tx, leased, unsent(error)));
    return false;
  }
  const sent = await post(egress, batch.request, PUSH_LIMITS.timeoutMs);
  await database.forTenant(tenantId, (tx) => settle(tx, leased, sent, batch.end));
  return sent.attempt.error === null;
}
