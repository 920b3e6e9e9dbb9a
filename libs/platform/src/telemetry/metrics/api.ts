import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { connectionsOf, MetricSet } from './metric-set.js';

/** Express leaves the route that matched on the request. Its `path` is the pattern. */
type Routed = IncomingMessage & { readonly route?: { readonly path: string } };

export class ApiMetrics extends MetricSet {
  private readonly requests = this.counter(
    'gatehouse_api_requests_total',
    'Requests that the API answered',
    'route',
    'status',
  );
  private readonly duration = this.seconds(
    'gatehouse_api_request_seconds',
    'Time that the API took to answer',
  );

  constructor(server: Server) {
    super();
    this.reading('gatehouse_api_connections', 'Open connections to the API', () =>
      connectionsOf(server),
    );
    server.prependListener('request', (request: Routed, response: ServerResponse) => {
      const stopClock = this.duration.startTimer();
      response.once('close', () => {
        if (!response.headersSent) return;
        stopClock();
        const route = request.route ? `${request.method} ${request.route.path}` : 'other';
        this.requests.inc({ route, status: response.statusCode });
      });
    });
  }
}
