import { In, LessThan, Not, Raw, type FindOptionsWhere } from 'typeorm';
import { ChainWalk, eraseDetails, Notices, recorderOf, type ChainContext } from '#libs/audit';
import { Approval, ApprovalVote, Report, Tenant, type TenantTransaction } from '#libs/database';
import { reportKey } from '#libs/exports/reports';
import { lastRecordOlderThan } from './clock/ages.js';
import { unlessOnHold } from './erase.js';
import { DAY_MS, RETENTION } from './limits.js';

const BATCH = 20_000;

const daysBefore = (now: Date, days: number): Date => new Date(now.getTime() - days * DAY_MS);

/** Only what has just been verified goes, so neither a forged date nor an earlier removal can hide behind it. */
export async function expireDetails(
  context: ChainContext,
  tenantId: string,
  now: Date,
): Promise<void> {
  const { days, lastOld, erasures } = await unlessOnHold(context, tenantId, async (tx) => {
    const { retentionDays } = await tx.manager.findOneByOrFail(Tenant, { id: tenantId });
    const days = Math.max(retentionDays, RETENTION.shortestDays);
    const { erasures } = await Notices.load(tx, tx.keyring);
    return { days, lastOld: await lastRecordOlderThan(tx, days), erasures };
  });
  let done = erasures.findLast(({ cause }) => cause === 'retention')?.ranges[0]?.[1] ?? 0;
  if (lastOld <= done) return;
  const cutoff = daysBefore(now, days);
  const walk = await ChainWalk.begin(context, tenantId, () => Promise.resolve(done + 1));

  let through = done;
  const erase = async (): Promise<void> => {
    const notice = {
      ranges: [[done + 1, through] as [number, number]],
      cause: 'retention',
      reason: `older than ${days} days`,
      by: { id: null },
    };
    if (through > done) await unlessOnHold(context, tenantId, (tx) => eraseDetails(tx, notice));
    done = through;
  };
  for await (const page of walk.pages()) {
    if (walk.isBroken) break;
    // The database's owner could forge `lastOld`, but not a record's time. A record is at least as old as
    // any that follows it, so one that was stamped in the future holds up nothing.
    through = page.findLast(({ seq, time }) => seq <= lastOld && time < cutoff)?.seq ?? through;
    if (page.some(({ seq }) => seq >= lastOld)) break;
    if (through - done >= BATCH) await erase();
  }
  await erase();
}

export async function expireReports(
  context: ChainContext,
  tenantId: string,
  now: Date,
): Promise<void> {
  const old = await unlessOnHold(context, tenantId, async (tx) =>
    tx.manager.findBy(Report, {
      tenantId,
      status: Not('running' as const),
      createdAt: LessThan(daysBefore(now, RETENTION.reportDays)),
      // Its own time may come from a clock that was behind.
      id: Raw(
        (id) => `NOT EXISTS (SELECT FROM audit_log l JOIN audit_details d USING (tenant_id, seq)
          WHERE l.tenant_id = :tenantId AND l.type = 'report.requested' AND l.seq > :lastOld
            AND position(convert_to(CAST(${id} AS text), 'UTF8') IN d.detail) > 0)`,
        { tenantId, lastOld: await lastRecordOlderThan(tx, RETENTION.reportDays) },
      ),
    }),
  );
  for (const report of old) {
    // A hold may have come since, and the file cannot go inside a transaction.
    await unlessOnHold(context, tenantId, () => Promise.resolve());
    await context.storage.remove(reportKey(report));
    await unlessOnHold(context, tenantId, async (tx) => {
      await tx.manager.delete(Report, { tenantId, id: report.id });
      await recorderOf(tx, tx.keyring, null)('report.deleted', { reportId: report.id });
    });
  }
}

/** The chain keeps their story. */
export async function deleteApprovals(
  { manager, tenantId }: TenantTransaction,
  which: FindOptionsWhere<Approval>,
): Promise<void> {
  for (;;) {
    const closed = await manager.find(Approval, {
      select: { id: true },
      where: { tenantId, open: false, ...which },
      take: 5000,
    });
    if (closed.length === 0) return;
    const ids = In(closed.map(({ id }) => id));
    await manager.delete(ApprovalVote, { tenantId, approvalId: ids });
    await manager.delete(Approval, { tenantId, id: ids });
  }
}

export const expireApprovals = (
  context: ChainContext,
  tenantId: string,
  now: Date,
): Promise<void> =>
  unlessOnHold(context, tenantId, async (tx) =>
    deleteApprovals(tx, {
      expiresAt: LessThan(daysBefore(now, RETENTION.closedApprovalDays)),
      // Its own time may come from a clock that was behind.
      callId: Raw(
        (callId) => `NOT EXISTS (SELECT FROM audit_details d
          WHERE d.tenant_id = :tenantId AND d.call_id = CAST(${callId} AS text) AND d.seq > :lastOld)`,
        { tenantId, lastOld: await lastRecordOlderThan(tx, RETENTION.closedApprovalDays) },
      ),
    }),
  );
