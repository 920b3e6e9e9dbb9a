import { Injectable } from '@nestjs/common';
import { ReportSchedule, type TenantTransaction } from '#libs/database';
import { SCHEDULE_LIMITS, startOfPeriod } from '#libs/exports/siem';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { scheduleView, AddSchedule, EditSchedule, ScheduleView } from './schedules.schemas.js';

const find = (tx: TenantTransaction, id: string): Promise<ReportSchedule> =>
  rowById(tx, ReportSchedule, id, 'schedule');

@Injectable()
export class SchedulesService {
  constructor(private readonly store: TenantStore) {}

  add(actor: Actor, settings: AddSchedule): Promise<ScheduleView> {
    return this.store.change(actor, async (tx) => {
      await requireFewerThan(tx, SCHEDULE_LIMITS.schedulesPerTenant, ReportSchedule, 'schedules');
      const base = newRow(tx);
      const periodEnd = startOfPeriod(settings.frequency, base.createdAt, 1);
      const row = { ...base, ...settings, enabled: true, periodEnd, lastReportId: null };
      await tx.manager.insert(ReportSchedule, row);
      const schedule = scheduleView(row);
      await tx.record('schedule.created', { schedule });
      return schedule;
    });
  }

  list(actor: Actor, query: ById): Promise<Page<ScheduleView>> {
    return this.store.read(actor, (tx) => listRows(tx, ReportSchedule, query, scheduleView));
  }

  async get(actor: Actor, id: string): Promise<ScheduleView> {
    return scheduleView(await this.store.read(actor, (tx) => find(tx, id)));
  }

  edit(actor: Actor, id: string, changes: EditSchedule): Promise<ScheduleView> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, id);
      if (Object.keys(changes).length > 0)
        await tx.manager.update(ReportSchedule, keyOf(row), changes);
      const schedule = scheduleView({ ...row, ...changes });
      await tx.record('schedule.updated', { schedule, before: scheduleView(row) });
      return schedule;
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, id);
      await tx.manager.delete(ReportSchedule, keyOf(row));
      await tx.record('schedule.removed', { schedule: scheduleView(row) });
    });
  }
}
