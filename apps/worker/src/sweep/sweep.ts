import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { expireDue } from '#libs/approvals';
import { CHECKPOINT_EVERY_MS, newVerification, TENANTS_IN_BATCH } from '#libs/audit';
import { Verification } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { throttledLogger } from '#libs/platform/log';
import { forgetExpired } from '#libs/auth/logins';
import { JobQueue } from '#libs/platform/queue';
import { RETENTION } from '#libs/retention';
import { runSchedule, SCHEDULE_LIMITS } from '#libs/exports/siem';
import { PRUNE_WINDOWS_EVERY_MS, WindowPruner } from '#libs/check-state';
import { pruneLogs } from '#libs/exports/webhooks';
import { ChainScheduler } from './chain-scheduler.js';
import { WorkerContext } from '../worker-context.js';

/**
 * Finds work in the database, and queues it. It runs on timers of its own and not as a scheduled
 * job, so that emptying Redis loses nothing.
 */
@Injectable()
export class Sweep implements OnApplicationBootstrap, OnModuleDestroy {
  private loops: Promise<void>[] = [];
  private readonly chainScheduler = new ChainScheduler();
  /** One tenant's damaged keys must not hold up the tenants after it. */
  private readonly tenantFailed: (error: unknown) => void;

  constructor(
    private readonly context: WorkerContext,
    private readonly jobs: JobQueue,
  ) {
    this.tenantFailed = throttledLogger(context.log, "a tenant's schedules or approvals failed");
  }

  onApplicationBootstrap(): void {
    const windows = new WindowPruner(this.context.database);
    this.loops = [
      this.every(500, () => this.queueChains()),
      this.every(1000, () => this.queueCheckpoints(CHECKPOINT_EVERY_MS)),
      // At start-up too, so that a restore shows even for a tenant that is idle.
      this.every(CHECKPOINT_EVERY_MS.idle, () => this.queueCheckpoints({ busy: 0, idle: 0 })),
      this.every(5000, () => this.queueTidying()),
      this.every(500, () => this.queueNotifications()),
      this.every(1000, () => this.queuePushes()),
      this.every(1000, () => this.expireApprovals()),
      this.every(2000, () => this.runSchedules()),
      this.every(2000, () => this.queueUnfinished()),
      this.every(2000, () => this.queueKeys()),
      this.every(Math.min(10_000, this.context.config.recheckIntervalMs), () =>
        this.queueRechecks(),
      ),
      this.every(60_000, () => this.planDailyVerifications()),
      this.every(60_000, () => forgetExpired(this.context.database)),
      this.every(60_000, () => pruneLogs(this.context.database)),
      this.every(PRUNE_WINDOWS_EVERY_MS, () => windows.prune()),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops);
  }

  private async every(ms: number, sweep: () => Promise<void>): Promise<void> {
    const { stopping, log } = this.context;
    const logError = throttledLogger(log, 'a sweep failed');
    while (!stopping.aborted) {
      await sweep().catch(logError);
      await sleep(ms, undefined, { signal: stopping }).catch(() => undefined);
    }
  }

  /** The function's arguments are the times that lie these many milliseconds back. */
  private async tenantsFrom(tenantsFunction: string, ...ages: number[]): Promise<string[]> {
    const times = ages.map((ms) => new Date(Date.now() - ms));
    const tenants = await this.context.database.acrossTenants<{ id: string }>(
      `SELECT ${tenantsFunction} AS id`,
      times,
    );
    return tenants.map(({ id }) => id);
  }

  private queueBatches(job: 'chain' | 'checkpoint', tenants: readonly string[]): void {
    for (let first = 0; first < tenants.length; first += TENANTS_IN_BATCH)
      this.jobs.wake(job, { tenantIds: tenants.slice(first, first + TENANTS_IN_BATCH) });
  }

  private async queueChains(): Promise<void> {
    this.queueBatches(
      'chain',
      this.chainScheduler.take(await this.tenantsFrom('tenants_with_intake()')),
    );
  }

  private async queueCheckpoints({ busy, idle }: Record<'busy' | 'idle', number>): Promise<void> {
    const due = await this.tenantsFrom('tenants_to_checkpoint($1, $2)', busy, idle);
    this.queueBatches('checkpoint', due);
  }

  private async queueTidying(): Promise<void> {
    for (const tenantId of await this.tenantsFrom('tenants_to_tidy($1)', RETENTION.tidyEveryMs))
      this.jobs.wake('tidy', { tenantId });
  }

  private async queueNotifications(): Promise<void> {
    const work = await this.context.database.acrossTenants<{ tenant: string; id: string | null }>(
      'SELECT * FROM webhooks_due($1) UNION ALL SELECT tenants_to_notify(), NULL',
      [new Date()],
    );
    for (const { tenant: tenantId, id } of work) {
      if (id) this.jobs.wake('deliver', { tenantId, id });
      else this.jobs.wake('notify', { tenantId });
    }
  }

  private async queuePushes(): Promise<void> {
    const due = await this.context.database.acrossTenants<{ tenant: string; id: string }>(
      'SELECT * FROM siem_destinations_due()',
    );
    for (const { tenant, id } of due) this.jobs.wake('push', { tenantId: tenant, id });
  }

  private async runSchedules(): Promise<void> {
    const { database, masterKey, stopping } = this.context;
    const ended = new Date(Date.now() - SCHEDULE_LIMITS.graceMs);
    const due = await database.acrossTenants<{ tenant: string; id: string }>(
      'SELECT * FROM report_schedules_due($1)',
      [ended],
    );
    for (const { tenant, id } of due) {
      if (stopping.aborted) return;
      const report = await database
        .forTenant(tenant, (tx) => runSchedule(tx, masterKey, id, ended))
        .catch(this.tenantFailed);
      if (report) this.jobs.wake('report', { tenantId: tenant, id: report });
    }
  }

  private async expireApprovals(): Promise<void> {
    const { database, config } = this.context;
    for (const id of await this.tenantsFrom('tenants_with_approvals_due($1)', 0))
      await database
        .forTenant(id, async (tx) =>
          expireDue({ ...tx, keyring: await Keyring.load(tx, config.masterKey) }),
        )
        .catch(this.tenantFailed);
  }

  private async queueUnfinished(): Promise<void> {
    type Unfinished = { job: 'verify' | 'report'; tenant: string; id: string };
    const work = await this.context.database.acrossTenants<Unfinished>(
      'SELECT * FROM unfinished_work()',
    );
    for (const { job, tenant, id } of work) this.jobs.wake(job, { tenantId: tenant, id });
  }

  private async queueKeys(): Promise<void> {
    const due = await this.context.database.acrossTenants<{ tenant: string; id: string }>(
      'SELECT * FROM keys_due($1)',
      [new Date()],
    );
    for (const { tenant, id } of due) this.jobs.wake('key', { tenantId: tenant, id });
  }

  private async queueRechecks(): Promise<void> {
    const { database, config } = this.context;
    const since = new Date(Date.now() - config.recheckIntervalMs);
    const due = await database.acrossTenants<{ tenant: string; id: string }>(
      'SELECT * FROM servers_unchecked_since($1)',
      [since],
    );
    for (const { tenant, id } of due) this.jobs.wake('recheck', { tenantId: tenant, id });
  }

  /** Each run covers the whole chain, so today's also makes up for any day that was missed. */
  private async planDailyVerifications(): Promise<void> {
    const { database, stopping } = this.context;
    const day = new Date().toISOString().slice(0, 10);
    for (const tenant of await database.acrossTenants<{ id: string }>(
      'SELECT tenants_unverified_on($1) AS id',
      [day],
    )) {
      if (stopping.aborted) return;
      const run = newVerification(tenant.id, { day });
      // Another worker may have planned the same day.
      await database.forTenant(tenant.id, ({ manager }) =>
        manager.createQueryBuilder().insert().into(Verification).values(run).orIgnore().execute(),
      );
      this.jobs.wake('verify', { tenantId: tenant.id, id: run.id });
    }
  }
}
