import { v7 as uuid } from 'uuid';
import { AuditHead, SiemDestination, type TenantTransaction } from '#libs/database';
import type { Sent } from '#libs/exports/webhooks';
import { isAtHead, rewound, type Cursor } from './cursor.js';
import { backoffMs, PUSH_LIMITS } from './limits.js';

/** If a worker dies, another takes its destination after this. */
export const LEASE_MS = 2 * PUSH_LIMITS.timeoutMs;

export type Leased = SiemDestination & { readonly lease: string };

/** By the database's clock, since workers' clocks may differ. */
const inMs = (ms: number) => (): string => `now() + interval '${Math.round(ms)} milliseconds'`;

/** Takes a destination that is free and behind, which then has no other request under way. */
export async function claim(tx: TenantTransaction, id: string): Promise<Leased | undefined> {
  const { manager, tenantId } = tx;
  const free = await manager.query<unknown[]>(
    `SELECT FROM siem_destinations WHERE tenant_id = $1 AND id = $2 AND enabled AND free_at <= now()
     FOR NO KEY UPDATE`,
    [tenantId, id],
  );
  if (free.length === 0) return undefined;
  const destination = await manager.findOneByOrFail(SiemDestination, { tenantId, id });
  const head = await manager.findOneBy(AuditHead, { tenantId });
  if (!head || isAtHead(destination, head)) return undefined;

  const cursor = await rewound(tx, destination, head);
  if (cursor) await manager.update(SiemDestination, { tenantId, id }, cursor);
  if (cursor && isAtHead(cursor, head)) return undefined;
  const lease = uuid();
  await manager.update(SiemDestination, { tenantId, id }, { lease, freeAt: inMs(LEASE_MS) });
  return { ...destination, ...cursor, lease };
}

/** Moves the cursor to `end` if the receiver took the batch, and lets go of the destination. */
export async function settle(
  { manager, tenantId }: TenantTransaction,
  { id, lease, revision, failures }: Leased,
  { attempt: { at, httpStatus, error }, restMs }: Sent,
  end?: Cursor,
): Promise<void> {
  const outcome =
    error === null
      ? { ...end, failures: 0, deliveredAt: new Date(), freeAt: inMs(0) }
      : {
          failures: failures + 1,
          lastError: { at, httpStatus, message: error },
          freeAt: inMs(Math.max(restMs, backoffMs(failures + 1))),
        };
  const ours = { tenantId, id, lease };
  const unedited = { ...ours, revision };
  const { affected } = await manager.update(SiemDestination, unedited, { ...outcome, lease: null });
  // After an edit, the answer says nothing about the present receiver or cursor.
  if (!affected) await manager.update(SiemDestination, ours, { lease: null, freeAt: inMs(0) });
}
