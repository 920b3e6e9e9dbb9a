import { OnWorkerEvent, WorkerHost } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import type { Job } from 'bullmq';
import { throttledLogger } from '#libs/platform/log';
import type { JobName, Jobs } from '#libs/platform/queue';
import { WorkerContext } from '../worker-context.js';

/** Short locks, so that a killed worker's job is soon taken over. Running one twice is harmless. */
export const WORKER_OPTIONS = {
  concurrency: 4,
  lockDuration: 10_000,
  stalledInterval: 5000,
  runRetryDelay: 500,
};

@Injectable()
export abstract class JobProcessor<Name extends JobName> extends WorkerHost {
  private complainOfJob: ((error: unknown) => void) | undefined;
  private readonly complainOfQueue: (error: unknown) => void;

  constructor(protected readonly context: WorkerContext) {
    super();
    this.complainOfQueue = throttledLogger(context.log, 'a job queue is unavailable');
  }

  protected abstract run(data: Jobs[Name]): Promise<void>;

  process(job: Job<Jobs[Name]>): Promise<void> {
    return this.run(job.data).catch((error: unknown) => this.failed(error));
  }

  /** For a job, or for one tenant's part of it. */
  protected failed(error: unknown): void {
    const { log, metrics, stopping } = this.context;
    const queue = this.worker.name as Name;
    metrics?.jobFailed(queue);
    this.complainOfJob ??= throttledLogger(
      log.child({ queue }),
      'a job failed, and will be tried again',
    );
    if (!stopping.aborted) this.complainOfJob(error);
  }

  @OnWorkerEvent('error')
  onError(error: unknown): void {
    if (!this.context.stopping.aborted) this.complainOfQueue(error);
  }
}
