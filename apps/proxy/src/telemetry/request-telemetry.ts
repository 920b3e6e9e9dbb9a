import type { IncomingMessage } from 'node:http';
import type { Config } from '#libs/platform/config';
import type { RawObject } from '#libs/base/json';
import type { Logger } from '#libs/platform/log';
import type { Response } from '#libs/mcp';
import {
  loadMetrics,
  openTracer,
  type ProxyMetrics,
  type RequestTrace,
  type Tracer,
} from '#libs/platform/telemetry';
import { OWN_FAULTS, type RejectionCode } from '#libs/contracts/codes';
import {
  describeCall,
  describeRequest,
  errorTypeOf,
  rpcCodeOf,
  type RequestSoFar,
  type SpanFacts,
  type TracedCall,
} from './span-attributes.js';

export interface Telemetry {
  readonly metrics: ProxyMetrics | undefined;
  readonly tracer: Tracer | undefined;
}

export async function openTelemetry(config: Config, log: Logger): Promise<Telemetry | undefined> {
  const [measuring, tracer] = await Promise.all([loadMetrics(config), openTracer(config, log)]);
  const metrics = measuring && new measuring.ProxyMetrics();
  return metrics || tracer ? { metrics, tracer } : undefined;
}

type Decided = { readonly decision: 'allow' | 'deny' | 'hold'; readonly code?: string };
type Ended = { readonly outcome: string; readonly code?: string; readonly fault?: string };

const isOwnFault = (code: string | undefined): boolean => OWN_FAULTS.some((own) => own === code);

/** Times one request, for its metrics and its spans. With both off, a request has none. */
export class RequestTelemetry {
  private readonly arrivedAt = performance.now();
  private trace: RequestTrace | undefined;
  private facts: SpanFacts | undefined;
  private errorType: string | undefined;
  private commitFrom: number | undefined;
  private serverFrom: number | undefined;
  /** Spent at the server, or waiting for approval. */
  private othersMs = 0;
  private isToolCall = false;

  constructor(
    private readonly telemetry: Telemetry,
    private readonly http: IncomingMessage,
  ) {}

  get logFields(): object | undefined {
    this.identify({});
    return this.trace?.logFields;
  }

  /** The span begins here, since its parent may be named in the body. */
  identify(request: RequestSoFar, isKnownMethod = false): void {
    const { tracer } = this.telemetry;
    if (!tracer || this.trace) return;
    const { caller, tenant, message } = request;
    this.facts = describeRequest(this.http, request, isKnownMethod);
    this.trace = tracer.begin({
      name: this.facts.name,
      party: caller && tenant ? tenant.id : 'strangers',
      headers: this.http.headers,
      meta: message?.kind === 'response' ? undefined : message?.params._meta,
      arrivedAt: this.arrivedAt,
    });
    this.trace.describe(this.facts.attributes);
  }

  rejected(request: RequestSoFar, code: RejectionCode): void {
    this.telemetry.metrics?.rejected(code);
    this.identify(request);
    this.trace?.describe({ 'gatehouse.decision': 'reject', 'gatehouse.code': code });
    if (isOwnFault(code)) this.errorType = code;
  }

  committing(): void {
    this.commitFrom = performance.now();
  }

  committed(errorType?: string): void {
    if (this.commitFrom === undefined) return;
    const now = performance.now();
    this.telemetry.metrics?.commitLatency.observe((now - this.commitFrom) / 1000);
    this.trace?.committed(this.commitFrom, now, errorType);
    this.commitFrom = undefined;
  }

  /** Once the decision is on record. */
  decided(call: TracedCall, { decision, code }: Decided): void {
    this.telemetry.metrics?.decided[decision](code ?? 'none');
    if (!this.trace) return;
    this.facts = describeCall(call);
    const verdict = { 'gatehouse.decision': decision, 'gatehouse.code': code ?? 'none' };
    this.trace.describe({ ...this.facts.attributes, ...verdict }, this.facts.name);
    if (isOwnFault(code)) this.errorType = code;
  }

  waited(ms: number): void {
    this.othersMs += ms;
  }

  /** Connecting to a server, and asking for its tools, are its time too. */
  awaitServer(): void {
    if (this.serverFrom !== undefined) return;
    this.serverFrom = performance.now();
    if (this.facts)
      this.trace?.beginServerCall(this.facts.name, this.facts.attributes, this.serverFrom);
  }

  /** Returns the params to send. */
  sending(params: RawObject): RawObject {
    this.awaitServer();
    return this.trace?.propagate(params) ?? params;
  }

  answered(response: Response): void {
    this.leaveServer(errorTypeOf(response), rpcCodeOf(response));
  }

  ended(call: TracedCall, { outcome, code, fault }: Ended): void {
    this.leaveServer(code ?? outcome);
    this.errorType ??= fault ?? (outcome === 'unknown' ? code : undefined);
    this.telemetry.metrics?.ended(outcome);
    this.isToolCall = call.tool !== undefined && outcome !== 'not_run';
    this.trace?.describe({ 'gatehouse.outcome': outcome, 'gatehouse.code': code });
  }

  end(): void {
    this.leaveServer('no_answer');
    const { metrics } = this.telemetry;
    const now = performance.now();
    if (this.isToolCall)
      metrics?.addedLatency.observe((now - this.arrivedAt - this.othersMs) / 1000);
    this.trace?.end(now, this.errorType);
  }

  private leaveServer(errorType: string | undefined, rpcCode?: string): void {
    if (this.serverFrom === undefined) return;
    const now = performance.now();
    this.othersMs += now - this.serverFrom;
    this.serverFrom = undefined;
    this.errorType ??= errorType;
    this.trace?.endServerCall(now, errorType, rpcCode);
  }
}
