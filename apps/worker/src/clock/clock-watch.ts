import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DatabaseUnavailable, listTenants } from '#libs/database';
import { throttledLogger } from '#libs/platform/log';
import { RunningTime } from '#libs/retention';
import { WorkerContext } from '../worker-context.js';
import { rescheduleJobs } from './clock.repository.js';
import { reschedule } from './reschedule.js';

const READ_EVERY_MS = 5000;
/** For what a process with a wrong clock has planned, where no worker saw a step. */
const RESCHEDULE_EVERY_MS = 3_600_000;
/** A busy worker's readings are off by less. */
const LEAST_STEP_MS = 5000;

/** Counts running time, and keeps work going when a wall clock steps. */
@Injectable()
export class ClockWatch implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly runningTime: RunningTime;
  private readonly logError: (error: unknown) => void;
  private loop: Promise<void> | undefined;
  private rescheduledAt = -Infinity;
  /** A job that was under way during a step may still store a time from before it, so it takes two rounds. */
  private roundsAfterStep = 0;

  constructor(private readonly context: WorkerContext) {
    this.runningTime = new RunningTime(context.database);
    this.logError = throttledLogger(context.log, 'the clocks cannot be followed');
  }

  onApplicationBootstrap(): void {
    this.loop = this.run();
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop;
  }

  private async run(): Promise<void> {
    const { stopping } = this.context;
    while (!stopping.aborted) {
      await this.read().catch(this.logError);
      await sleep(READ_EVERY_MS, undefined, { signal: stopping }).catch(() => undefined);
    }
  }

  private async read(): Promise<void> {
    const { log, metrics } = this.context;
    for (const [clock, ms] of Object.entries(await this.runningTime.advance())) {
      if (Math.abs(ms) < LEAST_STEP_MS) continue;
      log.warn({ clock, seconds: Math.round(ms / 1000) }, 'a clock has jumped');
      if (ms < 0) this.roundsAfterStep = 2;
    }
    if (this.roundsAfterStep > 0 || performance.now() - this.rescheduledAt >= RESCHEDULE_EVERY_MS) {
      await this.rescheduleAll(this.roundsAfterStep > 0);
      this.roundsAfterStep = Math.max(0, this.roundsAfterStep - 1);
      this.rescheduledAt = performance.now();
    }
    await metrics?.readLags();
  }

  private async rescheduleAll(sawStepBack: boolean): Promise<void> {
    const { config, database, stopping } = this.context;
    if (!config.redisUrl) await rescheduleJobs(database);
    for (const { id } of await listTenants(database)) {
      if (stopping.aborted) return;
      await database
        .forTenant(id, (tx) => reschedule(tx, sawStepBack))
        .catch((error: unknown) => {
          if (error instanceof DatabaseUnavailable) throw error;
          this.logError(error);
        });
    }
  }
}
