import type { RunningApp } from '#libs/platform/config';

/** What an app shows on the metrics port. */
export interface Monitor {
  /** In Prometheus's text format. No two apps share a name, so their texts can be joined. */
  metrics(): Promise<string>;
  /** What the app needs and cannot reach. */
  unavailable(): Promise<string[]>;
}

export interface MonitoredApp extends RunningApp {
  /** Absent without a metrics port. */
  readonly monitor?: Monitor;
}

export function monitorOf(
  source: Pick<Monitor, 'metrics'>,
  needs: Readonly<Record<string, { isReachable(): Promise<boolean> }>>,
): Monitor {
  return {
    metrics: () => source.metrics(),
    async unavailable() {
      const reachable = await Promise.all(Object.values(needs).map((need) => need.isReachable()));
      return Object.keys(needs).filter((_, index) => !reachable[index]);
    },
  };
}

export function combine(...parts: readonly (Monitor | undefined)[]): Monitor {
  const monitors = parts.filter((part) => part !== undefined);
  return {
    metrics: async () => (await Promise.all(monitors.map((part) => part.metrics()))).join('\n'),
    unavailable: async () => [
      ...new Set((await Promise.all(monitors.map((part) => part.unavailable()))).flat()),
    ],
  };
}
