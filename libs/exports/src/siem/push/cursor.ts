import { MoreThan } from 'typeorm';
import {
  AuditHead,
  AuditLogRow,
  type SiemDestination,
  type TenantTransaction,
} from '#libs/database';
import { lastRecordBefore, wasRewritten } from '#libs/exports/webhooks';

export type Cursor = Pick<SiemDestination, 'cursorSeq' | 'cursorHash' | 'cursorTime'>;

export interface Lag {
  readonly records: number;
  readonly seconds: number;
}

/** The hash of a chain without records. */
const NO_HASH = Buffer.alloc(32);

export async function cursorAfter(
  { manager, tenantId }: TenantTransaction,
  seq: number,
): Promise<Cursor> {
  const row = await manager.findOneBy(AuditLogRow, { tenantId, seq });
  return { cursorSeq: seq, cursorHash: row?.hash ?? NO_HASH, cursorTime: row?.time ?? new Date(0) };
}

export const isAtHead = ({ cursorSeq, cursorHash }: Cursor, head: AuditHead): boolean =>
  head.seq === cursorSeq && head.hash.equals(cursorHash);

/** A chain that was cut back uses its numbers again, so the cursor steps back to before the cut. */
export async function rewound(
  tx: TenantTransaction,
  { cursorSeq: seq, cursorHash: hash, cursorTime: movedAt }: Cursor,
  head: AuditHead,
): Promise<Cursor | undefined> {
  if (!(await wasRewritten(tx, { seq, hash }, head))) return undefined;
  return cursorAfter(tx, Math.min(head.seq, await lastRecordBefore(tx, { seq, movedAt })));
}

export async function lagOf(
  { manager, tenantId }: TenantTransaction,
  { cursorSeq }: Cursor,
): Promise<Lag> {
  const head = await manager.findOneBy(AuditHead, { tenantId });
  const oldest = await manager.findOne(AuditLogRow, {
    where: { tenantId, seq: MoreThan(cursorSeq) },
    order: { seq: 'ASC' },
  });
  return {
    records: Math.max(0, (head?.seq ?? 0) - cursorSeq),
    seconds: oldest ? Math.max(0, Math.floor((Date.now() - Number(oldest.time)) / 1000)) : 0,
  };
}
