import { createServer, type IncomingMessage } from 'node:http';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { listen, required, type RunningApp, type Settings } from '#libs/platform/config';
import { combine, monitorOf, type Monitor, type MonitoredApp } from '../monitor.js';
import { hasToken, isFromTenant } from './may-read.js';
import { MetricSet } from './metric-set.js';
import { sharedRead } from './shared-read.js';

type Answer = readonly [status: number, body: string, headers?: Record<string, string>];

const MAX_CONNECTIONS = 100;

const json = (status: number, body: object, headers?: Record<string, string>): Answer => [
  status,
  JSON.stringify(body),
  { 'content-type': 'application/json', ...headers },
];

const readiness = (unavailable: readonly string[]): Answer =>
  unavailable.length === 0
    ? json(200, { status: 'ok' })
    : json(503, { status: 'unavailable', unavailable });

/** What every process shows, whichever apps it runs. */
class ProcessMetrics extends MetricSet {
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

/** Opens the metrics port for a running app. It stays open, and unready, while the app stops. */
export async function serveMetrics(settings: Settings, app: MonitoredApp): Promise<RunningApp> {
  const monitor = combine(monitorOf(new ProcessMetrics(app.monitor), {}), app.monitor);
  let stopping = false;

  async function answer({ method, url = '', headers }: IncomingMessage): Promise<Answer> {
    if (method !== 'GET' || isFromTenant(headers, settings))
      return json(403, { status: 'forbidden' });
    switch (url.split('?', 1)[0]) {
      case '/healthz':
        return readiness([]);
      case '/readyz':
        return stopping
          ? json(503, { status: 'stopping' })
          : readiness(await monitor.unavailable());
      case '/metrics':
        return hasToken(headers, settings)
          ? [200, await monitor.metrics(), { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }]
          : json(401, { status: 'unauthenticated' }, { 'www-authenticate': 'Bearer' });
      default:
        return json(404, { status: 'not_found' });
    }
  }

  const timeouts = { headersTimeout: 10_000, requestTimeout: 10_000 };
  const server = createServer(timeouts, (request, response) => {
    answer(request).then(
      ([status, body, headers]) => response.writeHead(status, headers).end(body),
      () => response.writeHead(500).end(),
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  // Node drops the headers past this count, and a tenant's own could push the mark out.
  server.maxHeadersCount = 0;
  const variable = 'GATEHOUSE_METRICS_PORT';
  const port = required(settings.metricsPort, variable);
  await listen(server, settings.metricsHost, port, variable, 'GATEHOUSE_METRICS_HOST').catch(
    async (error: unknown) => {
      await app.stop();
      throw error;
    },
  );

  return {
    async stop() {
      stopping = true;
      await app.stop();
      server.close().closeAllConnections();
    },
  };
}
