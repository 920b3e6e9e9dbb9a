import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { StartupError, type Environment } from '#libs/platform/config';
import type { MonitorPorts } from '#libs/platform/telemetry';

export interface ThreadReport {
  readonly startupError?: string;
  readonly monitor?: MonitorPorts;
}

/** The thread in which `gatehouse start` runs the API and the worker. */
export class ControlThread {
  private readonly thread = new Worker(new URL('control-thread-main.js', import.meta.url));

  /** Rejects when the thread throws or ends. */
  readonly failure = once(this.thread, 'exit').then(() =>
    Promise.reject(new Error('The API and the worker stopped.')),
  );

  constructor() {
    this.failure.catch(() => undefined);
  }

  async start(environment: Environment): Promise<MonitorPorts | undefined> {
    const { startupError, monitor } = await this.ask(environment);
    if (startupError) throw new StartupError(startupError);
    return monitor;
  }

  async stop(): Promise<void> {
    await this.ask('stop');
  }

  private async ask(message: Environment | 'stop'): Promise<ThreadReport> {
    this.thread.postMessage(message);
    const [report] = (await Promise.race([once(this.thread, 'message'), this.failure])) as [
      ThreadReport,
    ];
    return report;
  }
}
