import type { Database, TenantTransaction } from '#libs/database';
import { WORKER_OPTIONS } from '../processors/job-processor.js';

/** Clocks that are kept in step differ by less. */
const SKEW = '1 minute';

/** Times that work waits for, and how far ahead each can rightly lie. */
const WAITS = [
  { table: 'tenants', tenant: 'id', column: 'tidied_at', longest: SKEW },
  { table: 'servers', column: 'rechecked_at', longest: SKEW },
  { table: 'webhooks', column: 'free_at', longest: '15 minutes' },
  { table: 'webhook_deliveries', column: 'due_at', longest: '1 day' },
  { table: 'siem_destinations', column: 'free_at', longest: '15 minutes', byDatabase: true },
  { table: 'siem_rejected_events', column: 'retry_at', longest: '1 day', byDatabase: true },
];

/** Ends the waits that lie further ahead than they rightly can, or else all of them. */
export async function endWaits(
  { manager, tenantId }: TenantTransaction,
  all: boolean,
): Promise<void> {
  const [{ databaseNow }] = await manager.query<[{ databaseNow: Date }]>(
    'SELECT clock_timestamp() AS "databaseNow"',
  );
  for (const { table, tenant = 'tenant_id', column, longest, byDatabase } of WAITS)
    await manager.query(
      `UPDATE ${table} SET ${column} = $2 WHERE ${tenant} = $1 AND ${column} > $2::timestamptz + $3::interval`,
      [tenantId, byDatabase ? databaseNow : new Date(), all ? '0' : longest],
    );
}

/** The latest time that it can be, unless the clocks are too unsteady to tell. */
export async function latestPossibleTime({
  manager,
}: TenantTransaction): Promise<Date | undefined> {
  const [{ steady, latest }] = await manager.query<[{ steady: boolean; latest: Date }]>(
    `SELECT clock_is_steady() AS steady, latest_possible_time() + interval '${SKEW}' AS latest`,
  );
  return steady ? latest : undefined;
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
