import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Config } from '#libs/platform/config';
import { throttledLogger, type Logger } from '#libs/platform/log';
import type { Pooler } from '#libs/platform/postgres';
import { openBackend, type QueueBackend } from './options.js';

/** One tenant, or a batch. `since` tells a job that goes on with a batch from the one that began it. */
type Tenants =
  | { readonly tenantId: string }
  | { readonly tenantIds: readonly string[]; readonly since?: number };

export const tenantsOf = (job: Tenants): readonly string[] =>
  'tenantIds' in job ? job.tenantIds : [job.tenantId];

/** Each kind of job has a queue of its own name. */
export interface Jobs {
  chain: Tenants;
  checkpoint: Tenants;
  tidy: { readonly tenantId: string };
  verify: { readonly tenantId: string; readonly id: string };
  report: { readonly tenantId: string; readonly id: string };
  recheck: { readonly tenantId: string; readonly id: string };
  notify: { readonly tenantId: string };
  deliver: { readonly tenantId: string; readonly id: string };
  push: { readonly tenantId: string; readonly id: string };
  key: { readonly tenantId: string; readonly id: string };
}
export type JobName = keyof Jobs;

export interface Depth {
  readonly queue: JobName;
  readonly state: string;
  readonly count: number;
}

function subjectOf(data: Jobs[JobName]): string {
  if ('tenantIds' in data) return hash('sha256', JSON.stringify(data));
  return 'id' in data ? data.id : data.tenantId;
}

const CLOSE_TIMEOUT_MS = 2000;

/**
 * While its backend is down, BullMQ's `close` waits for it to return. Giving up loses nothing: the
 * work is in the database, and a sweep finds it again.
 */
export async function closedOrAbandoned(closing: Promise<unknown>): Promise<void> {
  await Promise.race([closing, sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
}

export class JobQueue {
  private readonly backend: QueueBackend;
  private readonly queues: Record<JobName, Queue>;
  private readonly logError: (error: unknown) => void;
  private readonly adding = new Set<string>();

  constructor(config: Config, pooler: Pooler, log: Logger) {
    this.logError = throttledLogger(log, 'the job queue is unavailable');
    this.backend = openBackend(config, pooler);
    const open = (name: JobName): Queue =>
      new Queue(name, this.backend.options).on('error', this.logError);
    this.queues = {
      chain: open('chain'),
      checkpoint: open('checkpoint'),
      tidy: open('tidy'),
      verify: open('verify'),
      report: open('report'),
      recheck: open('recheck'),
      notify: open('notify'),
      deliver: open('deliver'),
      push: open('push'),
      key: open('key'),
    };
  }

  /** Asks for a job unless the same one is under way. If the request is lost, a sweep repeats it. */
  wake<Name extends JobName>(name: Name, data: Jobs[Name]): void {
    const subject = subjectOf(data);
    const key = `${name}/${subject}`;
    // An outage makes `add` wait, and those waits must not pile up.
    if (this.adding.has(key)) return;
    this.adding.add(key);
    // A killed worker's job keeps its id for a while, and a chain cannot wait that long.
    const jobId =
      name === 'chain' || name === 'checkpoint'
        ? `${subject}-${Math.floor(Date.now() / 1000)}`
        : subject;
    void this.queues[name]
      .add(name, data, { jobId })
      .catch(this.logError)
      .finally(() => this.adding.delete(key));
  }

  get names(): JobName[] {
    return Object.keys(this.queues) as JobName[];
  }

  /** Like `add`, it waits while the backend is down. */
  async depths(): Promise<Depth[]> {
    const depths: Depth[] = [];
    for (const queue of this.names) {
      const counts = await this.queues[queue].getJobCounts('waiting', 'active');
      for (const state of ['waiting', 'active'])
        depths.push({ queue, state, count: counts[state] ?? 0 });
    }
    return depths;
  }

  async close(): Promise<void> {
    const closing = Object.values(this.queues).map((queue) => queue.close());
    await closedOrAbandoned(Promise.all(closing).finally(() => this.backend.close()));
  }
}
