import type { RunningApp, Settings } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import type { MonitoredApp } from './monitor.js';
import type { Tracer } from './traces/tracer.js';

export type { ProxyMetrics } from './metrics/proxy.js';
export type { MonitorPorts } from './metrics/threads.js';
export type { InstallationReader, WorkerMetrics } from './metrics/worker.js';
export { combine, monitorOf, type MonitoredApp } from './monitor.js';
export type { RequestTrace } from './traces/request-trace.js';
export type { Tracer };

// Nothing else is imported here but on demand, so that what is off is not even loaded.

export async function loadMetrics({
  metricsPort,
}: Settings): Promise<typeof import('./metrics/index.js') | undefined> {
  return metricsPort === undefined ? undefined : import('./metrics/index.js');
}

export async function withMetricsPort(settings: Settings, app: MonitoredApp): Promise<RunningApp> {
  return (await loadMetrics(settings))?.serveMetrics(settings, app) ?? app;
}

export async function openTracer(settings: Settings, log: Logger): Promise<Tracer | undefined> {
  if (!settings.tracing) return undefined;
  return new (await import('./traces/tracer.js')).Tracer(settings, log);
}
