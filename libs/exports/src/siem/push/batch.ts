import { countThatFit, searchEvents, type StoredEvent } from '#libs/audit';
import type { SiemDestination, TenantTransaction } from '#libs/database';
import { PUSH_LIMITS } from './limits.js';

/** After a failure a small batch looks further, since a later event shows whether the receiver works. */
const LEAST_AFTER_FAILURE = 10;

/** The records after the cursor. */
export async function nextEvents(
  tx: TenantTransaction,
  { cursorSeq: after, batchSize, failures }: SiemDestination,
): Promise<StoredEvent[]> {
  const limit = Math.max(batchSize, failures > 0 ? LEAST_AFTER_FAILURE : 1);
  // Sizes first, so that large details are not loaded only to be left for the next batch.
  const fitting = await countThatFit(tx, { after, limit }, PUSH_LIMITS.batchBytes);
  const events = await searchEvents(tx, {}, { after, limit: Math.max(1, fitting) });
  if (events.length === 0)
    throw new Error(`the chain does not end as its head says, after record ${after}`);
  return events;
}
