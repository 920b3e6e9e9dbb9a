import { IsNull, Not } from 'typeorm';
import {
  lockTenant,
  ReportSchedule,
  TenantKey,
  type Database,
  type TenantTransaction,
} from '#libs/database';
import { overlapLeftMs, scheduleOf, SETTLE_MS, updateKey } from '#libs/key-rotation';
import { startOfPeriod } from '#libs/exports/siem';
import { lockWebhooks } from '#libs/exports/webhooks';
import { WORKER_OPTIONS } from '../processors/job-processor.js';

/** Clocks that are kept in step differ by less. */
const SKEW = '1 minute';
/** How long a reading counts for `latest_possible_time()`, and so how long a schedule has waited for it. */
const LONGEST_DOUBT_MS = 8 * 86_400_000;

/** Times that work waits for, and how far ahead each can rightly lie. */
const WAITS = [
  { table: 'tenants', tenant: 'id', column: 'tidied_at', longest: SKEW },
  { table: 'servers', column: 'rechecked_at', longest: SKEW },
  { table: 'webhooks', column: 'free_at', longest: '15 minutes' },
  { table: 'webhook_deliveries', column: 'due_at', longest: '1 day' },
  { table: 'siem_destinations', column: 'free_at', longest: '15 minutes', byDatabase: true },
];

/**
 * Brings forward the work that was planned while a clock showed a later time. After a step back that
 * was seen, no wait can be trusted, so all of them end: at worst a delivery is tried once more.
 */
export async function reschedule(tx: TenantTransaction, sawStepBack: boolean): Promise<void> {
  const { manager, tenantId } = tx;
  await lockTenant(tx);
  await lockWebhooks(tx);
  const [{ databaseNow }] = await manager.query<[{ databaseNow: Date }]>(
    'SELECT clock_timestamp() AS "databaseNow"',
  );
  for (const { table, tenant = 'tenant_id', column, longest, byDatabase } of WAITS)
    await manager.query(
      `UPDATE ${table} SET ${column} = $2 WHERE ${tenant} = $1 AND ${column} > $2::timestamptz + $3::interval`,
      [tenantId, byDatabase ? databaseNow : new Date(), sawStepBack ? '0' : longest],
    );
  await rescheduleDates(tx);
}

/**
 * A clock that has stepped back may be the wrong one. So a schedule moves only once it lies beyond every
 * reading of the last week, which leaves just those that a clock ahead has made or advanced.
 */
async function rescheduleDates(tx: TenantTransaction): Promise<void> {
  const { manager, tenantId } = tx;
  const [{ steady, latest }] = await manager.query<[{ steady: boolean; latest: Date }]>(
    `SELECT clock_is_steady() AS steady, latest_possible_time() + interval '${SKEW}' AS latest`,
  );
  if (!steady) return;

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

/**
 * BullMQ's backend on PostgreSQL stores when it last looked for the jobs of dead workers, and until when
 * each job is locked. With those in the future, such a job would keep its id and never run again.
 */
export async function rescheduleJobs(database: Database): Promise<void> {
  await database.acrossTenants(
    `WITH looks AS (DELETE FROM bullmq.meta WHERE CASE WHEN field = 'stalled-check' THEN value::bigint > $1 END)
     UPDATE bullmq.job SET locked_until_ms = $1 WHERE state = 'active' AND locked_until_ms > $1`,
    [Date.now() + WORKER_OPTIONS.lockDuration],
  );
}
