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
import { HEARTBEAT_MS, noteGone, SILENCE_MS } from '#libs/upstreams/connectors';
import { failServersOf } from '#libs/upstreams/servers';
import { WorkerContext } from '../worker-context.js';
import { ChainScheduler } from './chain-scheduler.js';
import { DueWorkRepository } from './due-work.repository.js';

/**
 * Finds work in the database, and queues it. It runs on timers of its own and not as a scheduled
 * job, so that emptying Redis loses nothing.
 */
@Injectable()
export class Sweep implements OnApplicationBootstrap, OnModuleDestroy {
  private loops: Promise<void>[] = [];
  private readonly chainScheduler = new ChainScheduler();
  private silentBefore = new Set<string>();
  /** One tenant's damaged keys must not hold up the tenants after it. */
  private readonly tenantFailed: (error: unknown) => void;

  constructor(
    private readonly context: WorkerContext,
    private readonly jobs: JobQueue,
    private readonly due: DueWorkRepository,
  ) {
    this.tenantFailed = throttledLogger(
      context.log,
      "a tenant's schedules, approvals or connectors failed",
    );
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
      this.every(HEARTBEAT_MS, () => this.noteGoneConnectors()),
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

  private queueBatches(job: 'chain' | 'checkpoint', tenants: readonly string[]): void {
    for (let first = 0; first < tenants.length; first += TENANTS_IN_BATCH)
      this.jobs.wake(job, { tenantIds: tenants.slice(first, first + TENANTS_IN_BATCH) });
  }

  private async queueChains(): Promise<void> {
    this.queueBatches('chain', this.chainScheduler.take(await this.due.chains()));
  }

  private async queueCheckpoints({ busy, idle }: Record<'busy' | 'idle', number>): Promise<void> {
    this.queueBatches('checkpoint', await this.due.checkpoints(busy, idle));
  }

  private async queueTidying(): Promise<void> {
    for (const tenantId of await this.due.tidying(RETENTION.tidyEveryMs))
      this.jobs.wake('tidy', { tenantId });
  }

  private async queueNotifications(): Promise<void> {
    for (const { tenantId, id } of await this.due.notifications()) {
      if (id) this.jobs.wake('deliver', { tenantId, id });
      else this.jobs.wake('notify', { tenantId });
    }
  }

  private async queuePushes(): Promise<void> {
    for (const destination of await this.due.pushes()) this.jobs.wake('push', destination);
  }

  private async runSchedules(): Promise<void> {
    const { database, masterKey, stopping } = this.context;
    const ended = new Date(Date.now() - SCHEDULE_LIMITS.graceMs);
    for (const { tenantId, id } of await this.due.schedules(ended)) {
      if (stopping.aborted) return;
      const report = await database
        .forTenant(tenantId, (tx) => runSchedule(tx, masterKey, id, ended))
        .catch(this.tenantFailed);
      if (report) this.jobs.wake('report', { tenantId, id: report });
    }
  }

  private async expireApprovals(): Promise<void> {
    const { database, config } = this.context;
    for (const id of await this.due.approvals())
      await database
        .forTenant(id, async (tx) =>
          expireDue({ ...tx, keyring: await Keyring.load(tx, config.masterKey) }),
        )
        .catch(this.tenantFailed);
  }

  /** Only at the second look: after Gatehouse's own outage, all are silent until the next heartbeat. */
  private async noteGoneConnectors(): Promise<void> {
    const { database, config } = this.context;
    const before = this.silentBefore;
    this.silentBefore = new Set();
    const silent = await this.due.silentConnectors(SILENCE_MS);
    this.silentBefore = new Set(silent.map(({ id }) => id));
    for (const { tenantId, id } of silent.filter(({ id }) => before.has(id)))
      await database
        .forTenant(tenantId, async (tx) => {
          const keyring = await Keyring.load(tx, config.masterKey);
          const name = await noteGone(tx, keyring, id);
          if (name) await failServersOf(tx, keyring, name);
        })
        .catch(this.tenantFailed);
  }

  private async queueUnfinished(): Promise<void> {
    for (const { job, ...subject } of await this.due.unfinished()) this.jobs.wake(job, subject);
  }

  private async queueKeys(): Promise<void> {
    for (const key of await this.due.keys()) this.jobs.wake('key', key);
  }

  private async queueRechecks(): Promise<void> {
    for (const server of await this.due.rechecks(this.context.config.recheckIntervalMs))
      this.jobs.wake('recheck', server);
  }

  /** Each run covers the whole chain, so today's also makes up for any day that was missed. */
  private async planDailyVerifications(): Promise<void> {
    const { database, stopping } = this.context;
    const day = new Date().toISOString().slice(0, 10);
    for (const tenantId of await this.due.verifications(day)) {
      if (stopping.aborted) return;
      const run = newVerification(tenantId, { day });
      // Another worker may have planned the same day.
      await database.forTenant(tenantId, ({ manager }) =>
        manager.createQueryBuilder().insert().into(Verification).values(run).orIgnore().execute(),
      );
      this.jobs.wake('verify', { tenantId, id: run.id });
    }
  }
}
