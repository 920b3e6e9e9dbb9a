import type { Server } from 'node:net';
import { promisify } from 'node:util';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

/** One app's metrics. A label's values come from the code alone, never from a tenant or a caller. */
export abstract class MetricSet {
  protected readonly registry = new Registry();

  metrics(): Promise<string> {
    return this.registry.metrics();
  }

  protected counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  protected gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  protected seconds(name: string, help: string): Histogram {
    return new Histogram({ name, help, buckets: SECONDS, registers: [this.registry] });
  }

  /** A gauge that is read at each scrape, and costs nothing in between. */
  protected reading(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [this.registry],
      collect: async () => gauge.set(await read()),
    });
  }
}

export const connectionsOf = (server: Server): Promise<number> =>
  promisify(server.getConnections.bind(server))();
