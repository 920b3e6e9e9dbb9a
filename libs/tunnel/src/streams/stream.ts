import { Duplex } from 'node:stream';
import {
  costOf,
  creditOf,
  DATA_BYTES,
  EMPTY,
  FRAME,
  LEAST_COST,
  STREAM_WINDOW,
  WireError,
  type Frame,
  type FrameType,
} from './frames.js';

/** Why a stream ended early. Any other code is that of a system error, such as ECONNREFUSED. */
export const RESET = {
  cancelled: 'CANCELLED',
  linkLost: 'LINK_LOST',
  notAllowed: 'NOT_ALLOWED',
  unsupported: 'UNSUPPORTED',
  draining: 'DRAINING',
  busy: 'BUSY',
  malformed: 'MALFORMED',
  failed: 'FAILED',
} as const;

/** Only a code crosses the wire, so the other end cannot put words into a message or a log. */
export const isResetCode = (text: unknown): text is string =>
  typeof text === 'string' && /^[A-Z][A-Z\d_]{0,63}$/.test(text);

export class StreamReset extends Error {
  constructor(readonly reason: string) {
    super(reason === RESET.linkLost ? 'the link to its connector was lost' : reason);
  }
}

/** What a stream needs of its link. */
export interface StreamOwner {
  readonly isOpener: boolean;
  readonly isDraining: boolean;
  send(type: FrameType, id: number, payload: Buffer): void;
  wantsToSend(stream: Stream): void;
  forget(stream: Stream): void;
}

type Stage = 'offered' | 'accepted' | 'released' | 'replied';

/**
 * Bytes both ways, with flow control. The opener offers it, the other end accepts it, the opener
 * releases it with a head, and the other end replies with a head. Each step is an event of that name
 * at the far end. Until its release the far end has nothing to act on, so it has provably done nothing.
 */
export class Stream extends Duplex {
  /** What the far end said when it accepted. */
  acceptance: Buffer = EMPTY;
  private stage: Stage = 'offered';
  private credit = STREAM_WINDOW;
  /** Received, and not yet given back as credit. */
  private owed = 0;
  private unsent: Buffer = EMPTY;
  private written: (() => void) | undefined;
  private hasSentEnd = false;
  private hasReceivedEnd = false;
  private isForgotten = false;
  private resetCode: string | undefined;
  private failure: StreamReset | undefined;

  constructor(
    private readonly link: StreamOwner,
    readonly id: number,
  ) {
    // With no read-ahead, credit goes back only for what the reader has taken.
    super({ readableHighWaterMark: 0 });
    // It may fail before anyone reads it.
    this.on('error', () => undefined);
  }

  /** The far end will soon close the link. The event `draining` says when this turns true. */
  get isDraining(): boolean {
    return this.link.isDraining;
  }

  accept(acceptance: Buffer = EMPTY): void {
    this.advance('accepted', FRAME.accept, acceptance);
  }

  release(head: Buffer): void {
    this.advance('released', FRAME.release, head);
  }

  reply(head: Buffer): void {
    this.advance('replied', FRAME.reply, head);
  }

  /** Ends it as failed, after what was written. `destroy` does not wait for that. */
  reset(code: string): void {
    this.resetCode = code;
    this.end();
  }

  /** For the link: sends one frame that costs at most `room`, and returns the cost. */
  sendNext(room: number): number {
    const { unsent, written } = this;
    if (!written || this.isForgotten || this.credit < LEAST_COST) return 0;
    const data = unsent.subarray(0, Math.min(DATA_BYTES, this.credit, room));
    this.unsent = unsent.subarray(data.length);
    this.credit -= costOf(data);
    this.link.send(FRAME.data, this.id, data);
    if (this.unsent.length > 0) {
      this.link.wantsToSend(this);
    } else {
      this.written = undefined;
      written();
    }
    return costOf(data);
  }

  /** For the link. Throws a `WireError` for a frame that is out of turn. */
  receive({ type, payload }: Frame): void {
    const { isOpener } = this.link;
    const mayRead = !this.hasReceivedEnd && this.isPast(isOpener ? 'replied' : 'released');
    if (type === FRAME.data && mayRead) {
      if ((this.owed += costOf(payload)) > STREAM_WINDOW)
        throw new WireError('a stream overran its window');
      // A copy, so that a few unread bytes do not hold on to a whole message.
      this.push(Buffer.from(payload));
    } else if (type === FRAME.end && mayRead) {
      this.hasReceivedEnd = true;
      if (this.hasSentEnd) this.forget();
      this.push(null);
    } else if (type === FRAME.credit) {
      if ((this.credit += payload.readUInt32BE()) > STREAM_WINDOW)
        throw new WireError('a stream got credit that it had not spent');
      if (this.written) this.link.wantsToSend(this);
    } else if (type === FRAME.reset) {
      const code = payload.toString('latin1');
      if (!isResetCode(code)) throw new WireError('a reset has no code');
      this.fail(code);
    } else if (type === FRAME.accept && isOpener && this.stage === 'offered') {
      if (payload.length > 0) this.acceptance = Buffer.from(payload);
      this.emit((this.stage = 'accepted'));
    } else if (type === FRAME.release && !isOpener && this.stage === 'accepted') {
      this.emit((this.stage = 'released'), payload);
    } else if (type === FRAME.reply && isOpener && this.stage === 'released') {
      this.emit((this.stage = 'replied'), payload);
    } else {
      throw new WireError('a frame came out of turn');
    }
  }

  /** For the link. The opener still reads what has come, as it would from a socket. */
  fail(code: string): void {
    this.forget();
    const { isOpener } = this.link;
    if (isOpener && this.hasReceivedEnd) return;
    this.failure = new StreamReset(code);
    if (!isOpener || this.readableLength === 0) this.destroy(this.failure);
  }

  override _read(): void {
    if (this.failure) return void this.destroy(this.failure);
    if (this.owed < STREAM_WINDOW / 4 || this.isForgotten) return;
    this.link.send(FRAME.credit, this.id, creditOf(this.owed));
    this.owed = 0;
  }

  override _write(chunk: Buffer, _encoding: string, written: () => void): void {
    if (chunk.length === 0) return written();
    this.unsent = chunk;
    this.written = written;
    this.link.wantsToSend(this);
  }

  override _final(done: () => void): void {
    if (this.resetCode) return void this.destroy();
    if (!this.isForgotten) this.link.send(FRAME.end, this.id, EMPTY);
    this.hasSentEnd = true;
    if (this.hasReceivedEnd) this.forget();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.isForgotten)
      this.link.send(FRAME.reset, this.id, Buffer.from(this.resetCode ?? RESET.cancelled));
    this.forget();
    done(error);
  }

  private isPast(stage: 'released' | 'replied'): boolean {
    return this.stage === stage || this.stage === 'replied';
  }

  private advance(stage: Stage, type: FrameType, payload: Buffer): void {
    if (this.isForgotten) return;
    this.link.send(type, this.id, payload);
    this.stage = stage;
  }

  private forget(): void {
    if (this.isForgotten) return;
    this.isForgotten = true;
    this.link.forget(this);
  }
}
