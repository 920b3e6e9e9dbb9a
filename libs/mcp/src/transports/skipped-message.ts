import type { ServerFailure } from '../failure.js';
import { END_LENGTH } from './stray-text.js';
import type { TransportEvents } from './transport.js';

/** Nothing else can arrive until it ends, so one that does not end takes the channel with it. */
const TIMEOUT_MS = 5000;

/** A message that is too large to keep. Its ends say which request it answers, so that no other has to fail. */
export class SkippedMessage {
  private readonly timer: NodeJS.Timeout;
  private head = '';
  private tail = '';

  constructor(
    private readonly failure: ServerFailure,
    private readonly events: TransportEvents,
  ) {
    this.timer = setTimeout(() => events.lost(failure), TIMEOUT_MS).unref();
  }

  add(text: string): void {
    this.head += text.slice(0, END_LENGTH - this.head.length);
    this.tail = (this.tail + text.slice(-END_LENGTH)).slice(-END_LENGTH);
  }

  end(): void {
    clearTimeout(this.timer);
    this.events.skipped(this.head, this.tail.trimEnd(), this.failure);
  }
}
