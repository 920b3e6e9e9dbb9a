import type { Server } from 'node:net';
import { OWN_FAULTS } from '#libs/contracts/codes';
import type { Counter } from 'prom-client';
import { connectionsOf, MetricSet } from './metric-set.js';

export interface ProxyState {
  readonly server: Server;
  readonly underWay: { readonly size: number };
  readonly sessions: { readonly count: number };
  readonly sockets: { readonly count: number };
  readonly dialer: { readonly openConnections: number };
  readonly audit: { readonly backlog: number };
}

/** Counts by one label, whose child is resolved once for each value. */
function tally(childOf: (value: string) => Counter.Internal): (value: string) => void {
  const children = new Map<string, Counter.Internal>();
  return (value) => {
    let child = children.get(value);
    if (!child) children.set(value, (child = childOf(value)));
    child.inc();
  };
}

export class ProxyMetrics extends MetricSet {
  private readonly decisions = this.counter(
    'gatehouse_decisions_total',
    'Recorded decisions on calls',
    'decision',
    'code',
  );
  private readonly rejections = this.counter(
    'gatehouse_rejections_total',
    'Requests that were turned away without a recorded decision',
    'code',
  );
  private readonly outcomes = this.counter(
    'gatehouse_outcomes_total',
    'How calls ended that were allowed or held',
    'outcome',
  );

  /** Each takes the code. */
  readonly decided = {
    allow: tally((code) => this.decisions.labels('allow', code)),
    deny: tally((code) => this.decisions.labels('deny', code)),
    hold: tally((code) => this.decisions.labels('hold', code)),
  };
  readonly rejected = tally((code) => this.rejections.labels(code));
  readonly ended = tally((outcome) => this.outcomes.labels(outcome));

  readonly addedLatency = this.seconds(
    'gatehouse_added_latency_seconds',
    "A forwarded tool call's whole time, less the server's and any wait for approval",
  );
  readonly commitLatency = this.seconds(
    'gatehouse_commit_seconds',
    'Time that a call waited for its record to be committed',
  );

  constructor() {
    super();
    this.decisions.labels('allow', 'none').inc(0);
    // Prometheus sees no increase in a series that begins at 1, and alerts watch these.
    for (const code of OWN_FAULTS) {
      this.decisions.labels('deny', code).inc(0);
      this.rejections.labels(code).inc(0);
    }
  }

  watch({ server, underWay, sessions, sockets, dialer, audit }: ProxyState): void {
    this.reading('gatehouse_commit_backlog', 'Events that wait for a commit', () => audit.backlog);
    this.reading('gatehouse_proxy_connections', 'Open connections from clients', () =>
      connectionsOf(server),
    );
    this.reading(
      'gatehouse_proxy_server_connections',
      'Connections to servers, and stdio processes',
      () => dialer.openConnections,
    );
    this.reading(
      'gatehouse_proxy_connectors',
      'Connectors with a socket at this proxy, each instance counted',
      () => sockets.count,
    );
    this.reading('gatehouse_proxy_sessions', 'Sessions at this proxy', () => sessions.count);
    this.reading('gatehouse_proxy_requests', 'Requests under way', () => underWay.size);
  }
}
