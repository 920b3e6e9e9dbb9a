import { collectDefaultMetrics } from 'prom-client';
import type { Monitor } from '../monitor.js';
import { MetricSet } from './metric-set.js';
import { sharedRead } from './shared-read.js';

/** What every process shows, whichever apps it runs. */
export class ProcessMetrics extends MetricSet {
  constructor(app: Monitor | undefined) {
    super();
    collectDefaultMetrics({ register: this.registry });
    const isReady = sharedRead(async () => !(await app?.unavailable())?.length);
    this.reading(
      'gatehouse_ready',
      'Whether this process reaches PostgreSQL and Redis',
      async () => ((await isReady()) ? 1 : 0),
    );
  }
}
