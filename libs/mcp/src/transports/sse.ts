import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { ServerFailure } from '../failure.js';
import { failureToReserve, tooLarge, type MemoryLimits } from './memory-limits.js';
import type { SkippedMessage } from './skipped-message.js';

/** Line breaks in JSON are only ever whitespace, so they can become `data:` lines. */
export function sseEvent(json: string): string {
  const data =
    json.includes('\n') || json.includes('\r') ? json.replace(/\r\n?|\n/g, '\ndata: ') : json;
  return `event: message\ndata: ${data}\n\n`;
}

/** Where a stream had got to, so that it can be resumed. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

/** Room for the field names around a message that is just within the limit. */
const FRAMING_BYTES = 4096;

export async function* readEvents(
  body: AsyncIterable<Buffer>,
  limits: MemoryLimits,
  position: StreamPosition,
): AsyncGenerator<EventSourceMessage> {
  const { maxBytes } = limits;
  const events: EventSourceMessage[] = [];
  const decoder = new TextDecoder();
  const parser = createParser({
    maxBufferSize: maxBytes + FRAMING_BYTES,
    onEvent: (event) => events.push(event),
    onRetry: (ms) => (position.retryMs = ms),
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge(maxBytes);
    },
  });

  const reservation = limits.reserve?.();
  let afterCr = false;
  let held = 0;
  try {
    for await (const chunk of body) {
      const failure = failureToReserve(Math.min((held += chunk.length), maxBytes), reservation);
      if (failure) throw failure;
      const text = decoder.decode(chunk, { stream: true });
      if (!text) continue;
      // The parser holds back a final CR in case an LF follows, which would stall a CR-only stream.
      const rest: string = afterCr && text.startsWith('\n') ? text.slice(1) : text;
      afterCr = rest.endsWith('\r');
      parser.feed(afterCr ? `${rest}\n` : rest);

      for (const event of events.splice(0)) {
        if (event.data.length * 3 > maxBytes && Buffer.byteLength(event.data) > maxBytes)
          throw tooLarge(maxBytes);
        position.lastEventId = event.id ?? position.lastEventId;
        if (event.data.trim()) yield event;
        held = 0;
      }
      // A keep-alive comment is no event, but its blank line also empties the parser.
      if (/\n\r?\n$/.test(text.slice(-3))) held = 0;
      if (held === 0) reservation?.release();
    }
  } finally {
    reservation?.release();
  }
}

/**
 * For a stream that carries the answers to all requests. An event that finds no room is skipped,
 * where `readEvents` would end the stream.
 */
export async function* readSharedEvents(
  body: AsyncIterable<Buffer>,
  limits: MemoryLimits,
  skip: (failure: ServerFailure) => Pick<SkippedMessage, 'add' | 'end'>,
): AsyncGenerator<EventSourceMessage> {
  const { maxBytes } = limits;
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  const decoder = new TextDecoder();
  const reservation = limits.reserve?.();
  let skipped: ReturnType<typeof skip> | undefined;
  let [held, size, last] = ['', 0, ''];
  let afterCr = false;

  const startSkipping = (failure: ServerFailure, data: string): void => {
    skipped = skip(failure);
    skipped.add(data);
    held = '';
    reservation?.release();
  };

  try {
    for await (const chunk of body) {
      const text = decoder.decode(chunk, { stream: true });
      const rest = afterCr && text.startsWith('\n') ? text.slice(1) : text;
      if (text) afterCr = text.endsWith('\r');
      // Each line, or as much of it as has come.
      for (const [piece] of rest.replace(/\r\n?/g, '\n').matchAll(/[^\n]+\n?|\n/g)) {
        const endsEvent = piece === '\n' && last === '\n';
        last = piece.slice(-1);
        size += Buffer.byteLength(piece);
        if (skipped) skipped.add(piece);
        else {
          held += piece;
          const failure =
            size > maxBytes + FRAMING_BYTES
              ? tooLarge(maxBytes)
              : failureToReserve(Math.min(size, maxBytes), reservation);
          if (failure) startSkipping(failure, held.slice(held.indexOf('data:') + 'data:'.length));
        }
        if (!endsEvent) continue;

        parser.feed(held);
        const event = events.pop();
        if (event && Buffer.byteLength(event.data) > maxBytes)
          startSkipping(tooLarge(maxBytes), event.data);
        else if (event?.data.trim()) yield event;
        skipped?.end();
        reservation?.release();
        [held, size, skipped] = ['', 0, undefined];
      }
    }
  } finally {
    reservation?.release();
  }
}
