import type { Depth, JobName, JobQueue } from '#libs/platform/queue';
import { Lags, type WaitingEvent } from './lags.js';
import { MetricSet } from './metric-set.js';
import { sharedRead } from './shared-read.js';

type Figures = Record<
  | 'broken_chains'
  | 'siem_failing'
  | 'siem_rejecting'
  | 'skew'
  | 'unconfirmed'
  | 'healthy'
  | 'failing'
  | 'unknown',
  number
>;

export interface InstallationReader {
  figures(): Promise<Figures[]>;
  oldestWaitingEvents(): Promise<WaitingEvent[]>;
}

/** All but the failures and the clocks are of the whole installation, so every worker shows the same. */
export class WorkerMetrics extends MetricSet {
  private readonly gauges = {
    chain_lag: this.gauge('gatehouse_chain_lag_seconds', 'Age of the oldest event not yet chained'),
    checkpoint_lag: this.gauge(
      'gatehouse_checkpoint_lag_seconds',
      'Age of the oldest chained event that no checkpoint in the storage covers',
    ),
    broken_chains: this.gauge(
      'gatehouse_broken_chains',
      'Tenants whose last verification found a break',
    ),
    siem_failing: this.gauge(
      'gatehouse_siem_failing_destinations',
      'Enabled SIEM destinations whose last attempt failed',
    ),
    siem_rejecting: this.gauge(
      'gatehouse_siem_rejecting_destinations',
      'Enabled SIEM destinations with rejected events',
    ),
    skew: this.gauge(
      'gatehouse_clock_skew_seconds',
      "How far this worker's clock is ahead of the database's",
    ),
    unconfirmed: this.gauge(
      'gatehouse_clock_unconfirmed_seconds',
      'Time that a clock says has passed, and that retention does not count yet',
    ),
  };
  private readonly servers = this.gauge('gatehouse_servers', 'Enabled servers', 'health');
  private readonly jobs = this.gauge('gatehouse_jobs', 'Jobs in the queues', 'queue', 'state');
  private readonly failures = this.counter(
    'gatehouse_job_failures_total',
    'Jobs that failed at this worker',
    'queue',
  );
  /** A worker also reads them between scrapes, so that it knows since when an event has waited. */
  readonly readLags: () => Promise<Record<WaitingEvent['stage'], number> | undefined>;
  private readonly readFigures: () => Promise<Figures[] | undefined>;
  private readonly readDepths: () => Promise<Depth[] | undefined>;

  constructor(installation: InstallationReader, queue: JobQueue) {
    super();
    this.readFigures = sharedRead(() => installation.figures());
    const lags = new Lags();
    this.readLags = sharedRead(async () => lags.update(await installation.oldestWaitingEvents()));
    this.readDepths = sharedRead(() => queue.depths());
    for (const name of queue.names) this.failures.labels(name).inc(0);
  }

  jobFailed(queue: JobName): void {
    this.failures.inc({ queue });
  }

  /** What cannot be read is left out: an old figure, or a zero, would say that all is well. */
  override async metrics(): Promise<string> {
    const [[figures] = [], lags, depths = []] = await Promise.all([
      this.readFigures(),
      this.readLags(),
      this.readDepths(),
    ]);
    const values: Partial<Record<keyof typeof this.gauges, number>> = {
      chain_lag: lags?.chain,
      checkpoint_lag: lags?.checkpoint,
      ...figures,
    };
    for (const [name, gauge] of Object.entries(this.gauges)) {
      const value = values[name as keyof typeof values];
      if (value === undefined) gauge.remove();
      else gauge.set(value);
    }
    this.servers.reset();
    if (figures)
      for (const health of ['healthy', 'failing', 'unknown'] as const)
        this.servers.set({ health }, figures[health]);
    this.jobs.reset();
    for (const { queue, state, count } of depths) this.jobs.set({ queue, state }, count);
    return super.metrics();
  }

  /** Whether the queues answer. */
  async isReachable(): Promise<boolean> {
    return (await this.readDepths()) !== undefined;
  }
}
