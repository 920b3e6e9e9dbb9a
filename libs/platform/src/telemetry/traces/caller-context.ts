import { defaultTextMapGetter, ROOT_CONTEXT, trace, type SpanContext } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { isObject } from '#libs/base/json';

export interface CallerContext {
  /** Ids and flags alone. A span would export `tracestate`, which is the caller's own text. */
  readonly ids: SpanContext;
  /** What is valid of `tracestate`, for the server. */
  readonly state: string | undefined;
  /** Both fields as they came. */
  readonly received: Readonly<Record<'traceparent' | 'tracestate', string | undefined>>;
}

/** The library keeps as many entries of `tracestate` as fit in W3C's 512 characters. */
const LONGEST = 2048;

const propagator = new W3CTraceContextPropagator();

/** Reads HTTP headers, or `params._meta`. What is not valid counts as absent. */
export function contextIn(carrier: unknown): CallerContext | undefined {
  if (!isObject(carrier)) return undefined;
  const [traceparent, tracestate] = [carrier.traceparent, carrier.tracestate].map((value) =>
    typeof value === 'string' && value.length <= LONGEST ? value : undefined,
  );
  const found = trace.getSpanContext(
    propagator.extract(ROOT_CONTEXT, { traceparent, tracestate }, defaultTextMapGetter),
  );
  if (!found) return undefined;
  const { traceState, ...ids } = found;
  return {
    ids,
    state: traceState?.serialize() || undefined,
    received: { traceparent, tracestate },
  };
}

/** It says that the trace's id is random, so it holds for every span of the trace. */
const RANDOM_FLAG = 2;

/** What the server gets. By W3C's rules, a context that gains no span must not change. */
export function contextAfter(
  caller: CallerContext | undefined,
  own: SpanContext | undefined,
): CallerContext['received'] | undefined {
  if (!own) return caller?.received;
  const flags = own.traceFlags | ((caller?.ids.traceFlags ?? 0) & RANDOM_FLAG);
  const traceparent = `00-${own.traceId}-${own.spanId}-${flags.toString(16).padStart(2, '0')}`;
  return { traceparent, tracestate: caller?.state };
}
