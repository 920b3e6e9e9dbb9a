import { countThatFit, searchEvents } from '#libs/audit';
import type { MasterKey } from '#libs/platform/config';
import { Tenant, type SiemDestination, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import type { Post } from '#libs/exports/webhooks';
import { bodyOf } from './body.js';
import type { Cursor } from './cursor.js';
import { PUSH_LIMITS } from './limits.js';
import { openSiemEndpoint } from './endpoint.js';

export interface Batch {
  readonly request: Post;
  /** Where the cursor is once the receiver has taken it. */
  readonly end: Cursor;
}

/** The request that carries the records after the cursor. */
export async function nextBatch(
  tx: TenantTransaction,
  masterKey: MasterKey,
  destination: SiemDestination,
): Promise<Batch> {
  const { cursorSeq: after, format, batchSize } = destination;
  const { url, headers } = openSiemEndpoint(await Keyring.load(tx, masterKey), destination);
  const tenant = await tx.manager.findOneByOrFail(Tenant, { id: tx.tenantId });
  // Sizes first, so that large details are not loaded only to be left for the next batch.
  const fitting = await countThatFit(tx, { after, limit: batchSize }, PUSH_LIMITS.batchBytes);
  const events = await searchEvents(tx, {}, { after, limit: Math.max(1, fitting) });
  const body = bodyOf(format, tenant, events);
  if (!body) throw new Error(`the chain does not end as its head says, after record ${after}`);
  const { seq, hash, time } = body.last;
  return {
    request: {
      url,
      credentials: headers,
      headers: { 'content-type': body.mediaType },
      body: body.text,
    },
    end: { cursorSeq: seq, cursorHash: hash, cursorTime: time },
  };
}
