import { LessThanOrEqual } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { recordEvent, recorderOf } from '#libs/audit';
import type { MasterKey } from '#libs/platform/config';
import { Report, ReportSchedule, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { SCHEDULE_LIMITS } from './limits.js';
import { periodEndingAt, startOfPeriod } from './periods.js';

/**
 * Asks for a report of the schedule's next period, if that was over by `ended`, and returns its id.
 * The schedule moves on in the same transaction, so a crash or a second worker doubles nothing.
 */
export async function runSchedule(
  tx: TenantTransaction,
  masterKey: MasterKey,
  id: string,
  ended: Date,
): Promise<string | undefined> {
  const { manager, tenantId } = tx;
  await manager.query(
    'SELECT FROM report_schedules WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE',
    [tenantId, id],
  );
  const due = { tenantId, id, enabled: true, periodEnd: LessThanOrEqual(ended) };
  const schedule = await manager.findOneBy(ReportSchedule, due);
  if (!schedule) return undefined;
  const { format, frequency, lastReportId: last } = schedule;
  // One at a time, so that making up for downtime does not fill the queue that all tenants share.
  if (last && (await manager.existsBy(Report, { tenantId, id: last, status: 'running' })))
    return undefined;

  const keyring = await Keyring.load(tx, masterKey);
  // A worker whose clock is ahead must not skip periods, nor report on one that has not ended.
  const [{ over }] = await manager.query<[{ over: Date }]>(
    'SELECT least($1::timestamptz, now()) AS over',
    [ended],
  );
  const oldestEnd = startOfPeriod(frequency, over, 1 - SCHEDULE_LIMITS.periodsMadeUp[frequency]);
  const skips = schedule.periodEnd < oldestEnd;
  const end = skips ? oldestEnd : schedule.periodEnd;
  const { from, to } = periodEndingAt(frequency, end);
  if (skips)
    await recordEvent(tx, keyring, {
      type: 'schedule.skipped',
      actor: null,
      outcome: 'failure',
      detail: {
        scheduleId: id,
        from: periodEndingAt(frequency, schedule.periodEnd).from.toISOString(),
        to: periodEndingAt(frequency, from).to.toISOString(),
      },
    });

  const reportId = uuid();
  await manager.insert(Report, {
    tenantId,
    id: reportId,
    createdAt: new Date(),
    requestedBy: null,
    format,
    fromTime: from,
    toTime: to,
    status: 'running',
  });
  const period = { from: from.toISOString(), to: to.toISOString() };
  await recorderOf(
    tx,
    keyring,
    null,
  )('report.requested', { scheduleId: id, reportId, format, ...period });
  const next = { periodEnd: startOfPeriod(frequency, end, 1), lastReportId: reportId };
  await manager.update(ReportSchedule, { tenantId, id }, next);
  return reportId;
}
