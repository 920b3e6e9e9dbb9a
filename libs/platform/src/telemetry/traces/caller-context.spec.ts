import { contextAfter, contextIn } from './caller-context.js';

const [traceId, parentId, spanId] = ['a'.repeat(32), 'b'.repeat(16), 'c'.repeat(16)];
const entries = Array.from({ length: 6 }, (_, n) => `v${n}=${'x'.repeat(100)}`);

it('passes a context that gains no span as it came', () => {
  const received = {
    traceparent: `00-${traceId}-${parentId}-00`,
    tracestate: ['1vendor=x', ...entries].join(', '),
  };
  expect(contextAfter(contextIn(received), undefined)).toEqual(received);
});

it('keeps the flag of a random id, and the first entries of a long state', () => {
  const caller = contextIn({
    traceparent: `00-${traceId}-${parentId}-03`,
    tracestate: entries.join(),
  });
  expect(contextAfter(caller, { traceId, spanId, traceFlags: 1 })).toEqual({
    traceparent: `00-${traceId}-${spanId}-03`,
    tracestate: entries.slice(0, 4).join(),
  });
});
