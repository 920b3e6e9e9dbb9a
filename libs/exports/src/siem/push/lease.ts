import { v7 as uuid } from 'uuid';
import {
  AuditHead,
  SiemDestination,
  type SiemRejectedEvent,
  type TenantTransaction,
} from '#libs/database';
import { isAtHead, rewound, type Cursor } from './cursor.js';
import { backoffMs, PUSH_LIMITS } from './limits.js';
import type { Fault } from './protocols/protocol.js';
import { dueRejected, forgetRejectedAfter } from './rejected.js';

/** If a worker dies, another takes its destination after this. */
export const LEASE_MS = 2 * PUSH_LIMITS.timeoutMs;

export type Work = 'new events' | 'rejected events';

export type Leased = SiemDestination & {
  readonly lease: string;
  /** The rejected events to send again, if that is the work. */
  readonly retried: readonly SiemRejectedEvent[];
};

/** By the database's clock, since workers' clocks may differ. */
const inMs = (ms: number) => (): string => `now() + interval '${Math.round(ms)} milliseconds'`;

/** The cursor, if there are records after it. */
async function cursorIfBehind(
  tx: TenantTransaction,
  destination: SiemDestination,
): Promise<Cursor | undefined> {
  const { tenantId, id } = destination;
  const head = await tx.manager.findOneBy(AuditHead, { tenantId });
  if (!head || isAtHead(destination, head)) return undefined;
  const cursor = await rewound(tx, destination, head);
  if (!cursor) return destination;
  await tx.manager.update(SiemDestination, { tenantId, id }, cursor);
  await forgetRejectedAfter(tx, destination, cursor.cursorSeq);
  return isAtHead(cursor, head) ? undefined : cursor;
}

/** Takes a destination that is free and has such work. It then has no other request under way. */
export async function claim(
  tx: TenantTransaction,
  id: string,
  work: Work,
): Promise<Leased | undefined> {
  const { manager, tenantId } = tx;
  const free = await manager.query<unknown[]>(
    `SELECT FROM siem_destinations WHERE tenant_id = $1 AND id = $2 AND enabled AND free_at <= now()
     FOR NO KEY UPDATE`,
    [tenantId, id],
  );
  if (free.length === 0) return undefined;
  const destination = await manager.findOneByOrFail(SiemDestination, { tenantId, id });
  const cursor = work === 'new events' ? await cursorIfBehind(tx, destination) : undefined;
  const retried = work === 'rejected events' ? await dueRejected(tx, destination) : [];
  if (!cursor && retried.length === 0) return undefined;

  const lease = uuid();
  await manager.update(SiemDestination, { tenantId, id }, { lease, freeAt: inMs(LEASE_MS) });
  return { ...destination, ...cursor, lease, retried };
}

/** Says whether the lease still holds. An edit ends it. */
export async function renew(
  { manager, tenantId }: TenantTransaction,
  { id, lease, revision }: Leased,
): Promise<boolean> {
  const unedited = { tenantId, id, lease, revision };
  const { affected } = await manager.update(SiemDestination, unedited, { freeAt: inMs(LEASE_MS) });
  return Boolean(affected);
}

export interface Settlement {
  /** Where the cursor moves to. */
  readonly end?: Cursor;
  /** The receiver took something that it did not have. */
  readonly delivered?: boolean;
  /** Why the destination must rest. */
  readonly failure?: Fault;
  /** Why an event was set aside. */
  readonly refusal?: Fault;
}

/** The attempts that have failed in a row, with this one. */
export const failuresAfter = ({ failures }: Leased, { delivered, failure }: Settlement): number =>
  (delivered ? 0 : failures) + (failure ? 1 : 0);

/** Lets go of the destination, and says whether the settlement counts. */
export async function settle(
  { manager, tenantId }: TenantTransaction,
  leased: Leased,
  { end, delivered, failure, refusal }: Settlement,
): Promise<boolean> {
  const { id, lease, revision } = leased;
  const failures = failuresAfter(leased, { delivered, failure });
  const fault = failure ?? refusal;
  const at = new Date();
  const outcome = {
    ...end,
    ...(delivered && { deliveredAt: at }),
    ...(fault && {
      lastError: { at: at.toISOString(), httpStatus: fault.httpStatus, message: fault.message },
    }),
    failures,
    freeAt: inMs(failure ? Math.max(failure.restMs ?? 0, backoffMs(failures)) : 0),
  };
  const ours = { tenantId, id, lease };
  const unedited = { ...ours, revision };
  const { affected } = await manager.update(SiemDestination, unedited, { ...outcome, lease: null });
  // After an edit, the answer says nothing about the present receiver or cursor.
  if (!affected) await manager.update(SiemDestination, ours, { lease: null, freeAt: inMs(0) });
  return Boolean(affected);
}
