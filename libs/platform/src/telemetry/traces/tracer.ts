import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT_CONTEXT, SpanKind, trace, type Span } from '@opentelemetry/api';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import { VERSION, type Settings } from '#libs/platform/config';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { otlpExporter } from './exporter.js';
import { TraceQuota } from './trace-quota.js';
import { contextIn } from './caller-context.js';
import { RequestTrace } from './request-trace.js';

export interface TracedRequest {
  readonly name: string;
  /** Whose allowance it spends. */
  readonly party: string;
  readonly headers: unknown;
  readonly meta: unknown;
  readonly arrivedAt: number;
}

const FLUSH_MS = 2000;

/** The SDK tells nobody that spans are lost. */
function complaining(exporter: SpanExporter, log: Logger): SpanExporter {
  const logError = throttledLogger(log, 'spans cannot be exported');
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error) logError(result.error);
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** The SDK reads the standard OTEL_ variables itself. Its queue is bounded, and drops what does not fit. */
export class Tracer {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: ReturnType<BasicTracerProvider['getTracer']>;
  private readonly allowance: TraceQuota;

  constructor({ traceRate, outboundProxies }: Settings, log: Logger) {
    this.provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'gatehouse', 'service.version': VERSION }))
        .merge(detectResources({ detectors: [envDetector] })),
      spanProcessors: [new BatchSpanProcessor(complaining(otlpExporter(outboundProxies), log))],
    });
    this.tracer = this.provider.getTracer('gatehouse', VERSION);
    this.allowance = new TraceQuota(traceRate);
  }

  /** As MCP's conventions have it, `_meta` names the parent, and the transport's context is then a link. */
  begin({ name, party, headers, meta, arrivedAt }: TracedRequest): RequestTrace {
    const [ofMessage, ofTransport] = [contextIn(meta), contextIn(headers)];
    const caller = ofMessage ?? ofTransport;
    const now = performance.now();
    const clockOffset = Date.now() - now;
    let span: Span | undefined;
    if (this.allowance.hasRoomFor(party, now)) {
      const links = ofMessage && ofTransport ? [{ context: ofTransport.ids }] : [];
      span = this.tracer.startSpan(
        name,
        { kind: SpanKind.SERVER, links, startTime: arrivedAt + clockOffset },
        caller ? trace.setSpanContext(ROOT_CONTEXT, caller.ids) : ROOT_CONTEXT,
      );
      if (span.isRecording()) this.allowance.spend(party);
      else span = undefined;
    }
    return new RequestTrace(this.tracer, span, caller, clockOffset);
  }

  /** Sends what is queued, but does not wait long for a collector that is down. */
  async close(): Promise<void> {
    const flushed = this.provider.shutdown().catch(() => undefined);
    await Promise.race([flushed, sleep(FLUSH_MS, undefined, { ref: false })]);
  }
}
