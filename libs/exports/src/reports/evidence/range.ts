import { LessThanOrEqual, MoreThanOrEqual } from 'typeorm';
import { AuditLogRow, type Report, type TenantTransaction } from '#libs/database';

export interface Range {
  readonly after: number;
  readonly last: number;
}

/** The shortest unbroken run that holds the period. Times can be slightly out of order, so periods that meet may overlap. */
export async function rangeOf(
  { manager, tenantId }: TenantTransaction,
  { fromTime, toTime }: Report,
  end: number,
): Promise<Range> {
  const first = fromTime
    ? await manager.minimum(AuditLogRow, 'seq', { tenantId, time: MoreThanOrEqual(fromTime) })
    : 1;
  const last =
    (toTime
      ? await manager.maximum(AuditLogRow, 'seq', { tenantId, time: LessThanOrEqual(toTime) })
      : end) ?? 0;
  return { after: Math.min((first ?? end + 1) - 1, last), last };
}
