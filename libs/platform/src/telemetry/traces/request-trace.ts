import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Span,
  type Tracer,
} from '@opentelemetry/api';
import type { RawObject } from '#libs/base/json';
import { contextAfter, type CallerContext } from './caller-context.js';

/** Unless the request is sampled, it has no span, and only passes the caller's context on. */
export class RequestTrace {
  private serverCall: Span | undefined;

  constructor(
    private readonly tracer: Tracer,
    private readonly span: Span | undefined,
    private readonly caller: CallerContext | undefined,
    /** Times come as `performance.now()`. One offset for all keeps the children inside their parent. */
    private readonly clockOffset: number,
  ) {}

  /** By the names that OpenTelemetry gives them in logs. */
  get logFields(): { trace_id: string; span_id: string } | undefined {
    const ids = this.span?.spanContext();
    return ids && { trace_id: ids.traceId, span_id: ids.spanId };
  }

  describe(attributes: Attributes, name?: string): void {
    this.span?.setAttributes(attributes);
    if (name) this.span?.updateName(name);
  }

  committed(from: number, to: number, errorType?: string): void {
    const attributes = { 'db.system.name': 'postgresql' };
    this.finish(this.child('commit', attributes, from), to, errorType);
  }

  beginServerCall(name: string, attributes: Attributes, at: number): void {
    this.serverCall = this.child(name, attributes, at);
  }

  /** Only `traceparent` and `tracestate` in `_meta` change. */
  propagate(params: RawObject): RawObject {
    const context = contextAfter(this.caller, this.serverCall?.spanContext());
    if (!context) return params;
    const _meta = params.object('_meta').with({
      traceparent: JSON.stringify(context.traceparent),
      tracestate: JSON.stringify(context.tracestate),
    });
    return params.with({ _meta });
  }

  endServerCall(at: number, errorType?: string, rpcCode?: string): void {
    for (const span of [this.span, this.serverCall])
      span?.setAttributes({ 'rpc.response.status_code': rpcCode });
    this.finish(this.serverCall, at, errorType);
  }

  end(at: number, errorType?: string): void {
    this.finish(this.span, at, errorType);
  }

  private child(name: string, attributes: Attributes, at: number): Span | undefined {
    const options = { kind: SpanKind.CLIENT, attributes, startTime: at + this.clockOffset };
    return (
      this.span && this.tracer.startSpan(name, options, trace.setSpan(ROOT_CONTEXT, this.span))
    );
  }

  private finish(span: Span | undefined, at: number, errorType: string | undefined): void {
    // With no description, which would be a server's text.
    if (errorType)
      span?.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
    span?.end(at + this.clockOffset);
  }
}
