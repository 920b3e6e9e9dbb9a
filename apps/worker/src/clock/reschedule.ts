import { IsNull, Not } from 'typeorm';
import { lockTenant, ReportSchedule, TenantKey, type TenantTransaction } from '#libs/database';
import { overlapLeftMs, scheduleOf, SETTLE_MS, updateKey } from '#libs/key-rotation';
import { startOfPeriod } from '#libs/exports/siem';
import { lockWebhooks } from '#libs/exports/webhooks';
import { endWaits, latestPossibleTime } from './clock.repository.js';

/** How long a reading counts for `latest_possible_time()`, and so how long a schedule has waited for it. */
const LONGEST_DOUBT_MS = 8 * 86_400_000;

/**
 * Brings forward the work that was planned while a clock showed a later time. After a step back that
 * was seen, no wait can be trusted, so all of them end: at worst a delivery is tried once more.
 */
export async function reschedule(tx: TenantTransaction, sawStepBack: boolean): Promise<void> {
  await lockTenant(tx);
  await lockWebhooks(tx);
  await endWaits(tx, sawStepBack);
  await rescheduleDates(tx);
}

/**
 * A clock that has stepped back may be the wrong one. So a schedule moves only once it lies beyond every
 * reading of the last week, which leaves just those that a clock ahead has made or advanced.
 */
async function rescheduleDates(tx: TenantTransaction): Promise<void> {
  const { manager, tenantId } = tx;
  const latest = await latestPossibleTime(tx);
  if (!latest) return;

  for (const schedule of await manager.findBy(ReportSchedule, { tenantId })) {
    const { id, frequency, periodEnd, lastReportId } = schedule;
    if (periodEnd <= startOfPeriod(frequency, latest, 1)) continue;
    const from = new Date(latest.getTime() - (lastReportId ? LONGEST_DOUBT_MS : 0));
    await manager.update(
      ReportSchedule,
      { tenantId, id },
      { periodEnd: startOfPeriod(frequency, from, 1) },
    );
  }
  for (const key of await manager.findBy(TenantKey, { tenantId, dueAt: Not(IsNull()) })) {
    const dueAt =
      key.state === 'active'
        ? scheduleOf({ ...key, createdAt: latest }, key.rotateEvery).dueAt
        : // This says only when to look at it: running time decides whether it is erased.
          new Date(Date.now() + Math.max(0, await overlapLeftMs(tx, key)));
    if (dueAt && key.dueAt && key.dueAt.getTime() > dueAt.getTime() + SETTLE_MS)
      await updateKey(tx, key, { dueAt });
  }
}
