import { EventEmitter } from 'node:events';
import {
  costOf,
  creditOf,
  decodeFrames,
  EMPTY,
  encodeFrames,
  fits,
  FRAME,
  HEADER_BYTES,
  LEAST_COST,
  LINK_WINDOW,
  STREAM_WINDOW,
  STREAMS_PER_LINK,
  WireError,
  type Frame,
  type FrameType,
} from './frames.js';
import { RESET, Stream, StreamReset, type StreamOwner } from './stream.js';

/** Delivers messages whole and in order, or closes the link. */
export interface Carrier {
  send(message: Buffer): void;
  /** With a fault, the other end is not worth waiting for. */
  close(fault: string | undefined): void;
}

export interface LinkOptions {
  /** The end that has none opens the streams. */
  readonly onOffer?: (stream: Stream, offer: Buffer) => void;
  readonly heartbeatMs?: number;
}

export const HEARTBEAT_MS = 5000;
export const SILENCE_MS = 15_000;
const BATCH_BYTES = 64 * 2 ** 10;
/** Frames that move no stream on are under no flow control. This many may come, for each of these causes. */
const STRAYS = {
  atFirst: 1000,
  perHeartbeat: 100,
  /** A whole window may be on its way when a stream is reset. */
  perStream: STREAM_WINDOW / LEAST_COST + 10,
  saved: 100_000,
} as const;

interface LinkEvents {
  /** The other end will soon close it. */
  draining: [];
  close: [fault: string | undefined];
}

/** Many streams over one carrier. They take turns, a frame each. */
export class Link extends EventEmitter<LinkEvents> implements StreamOwner {
  isDraining = false;
  isClosed = false;
  private readonly streams = new Map<number, Stream>();
  /** Those with data to send, in the order of their turns. */
  private readonly ready = new Set<Stream>();
  private readonly heartbeat: NodeJS.Timeout;
  private batch: Frame[] = [];
  private batchBytes = 0;
  private flushing: NodeJS.Immediate | undefined;
  private lastId = 0;
  private credit = LINK_WINDOW;
  private owed = 0;
  private silentMs = 0;
  private straysLeft: number = STRAYS.atFirst;
  private closesWhenIdle = false;

  constructor(
    private readonly carrier: Carrier,
    private readonly options: LinkOptions = {},
  ) {
    super();
    const { heartbeatMs = HEARTBEAT_MS } = options;
    // Beats are counted, not timed, so that a pause of this process is not taken for the other's silence.
    this.heartbeat = setInterval(() => {
      if (this.silentMs >= SILENCE_MS) this.close(`nothing came for ${SILENCE_MS / 1000} s`);
      this.silentMs += heartbeatMs;
      this.allowStrays(STRAYS.perHeartbeat);
      this.send(FRAME.heartbeat, 0, EMPTY);
    }, heartbeatMs).unref();
  }

  get isOpener(): boolean {
    return !this.options.onOffer;
  }

  get size(): number {
    return this.streams.size;
  }

  /** A stream that cannot be offered fails like one that was declined. */
  offer(offer: Buffer): Stream {
    const stream = new Stream(this, ++this.lastId);
    if (this.isClosed) stream.fail(RESET.linkLost);
    else if (this.size >= STREAMS_PER_LINK) stream.fail(RESET.busy);
    else if (!fits(FRAME.offer, offer.length)) stream.fail(RESET.malformed);
    else {
      this.streams.set(stream.id, stream);
      this.send(FRAME.offer, stream.id, offer);
    }
    return stream;
  }

  /** Tells the other end that this one will soon close. */
  drain(): void {
    this.send(FRAME.drain, 0, EMPTY);
  }

  closeWhenIdle(): void {
    this.closesWhenIdle = true;
    this.flushSoon();
  }

  close(fault?: string): void {
    if (this.isClosed) return;
    if (fault === undefined) this.sendBatch();
    this.isClosed = true;
    clearInterval(this.heartbeat);
    for (const stream of this.streams.values()) stream.fail(RESET.linkLost);
    this.carrier.close(fault);
    this.emit('close', fault);
  }

  /** For the carrier. Whatever breaks the protocol closes the link. */
  receive(message: Buffer): void {
    if (this.isClosed) return;
    this.silentMs = 0;
    if (message.length === 0) return this.noteStray();
    try {
      for (const frame of decodeFrames(message)) if (!this.isClosed) this.receiveFrame(frame);
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      this.close(error.message);
    }
  }

  /** Also for the carrier's own messages, such as pings. */
  noteStray(): void {
    if (--this.straysLeft < 0) this.close('too many frames were of no use');
  }

  send(type: FrameType, id: number, payload: Buffer): void {
    if (this.isClosed) return;
    // The other end would close the link, and end every stream for the fault of one.
    if (!fits(type, payload.length)) throw new StreamReset(RESET.malformed);
    const bytes = HEADER_BYTES + payload.length;
    if (this.batchBytes + bytes > BATCH_BYTES) this.sendBatch();
    this.batch.push({ type, id, payload });
    this.batchBytes += bytes;
    this.flushSoon();
  }

  wantsToSend(stream: Stream): void {
    this.ready.add(stream);
    this.flushSoon();
  }

  forget(stream: Stream): void {
    this.streams.delete(stream.id);
    this.ready.delete(stream);
    this.allowStrays(STRAYS.perStream);
    if (this.closesWhenIdle) this.flushSoon();
  }

  private allowStrays(count: number): void {
    this.straysLeft = Math.min(this.straysLeft + count, STRAYS.saved);
  }

  /** All that one turn of the event loop has to say goes in one message. */
  private flushSoon(): void {
    this.flushing ??= setImmediate(() => {
      for (const stream of this.ready) {
        if (this.credit < LEAST_COST) break;
        this.ready.delete(stream);
        this.credit -= stream.sendNext(this.credit);
      }
      this.flushing = undefined;
      this.sendBatch();
      if (this.closesWhenIdle && this.size === 0) this.close();
    });
  }

  private sendBatch(): void {
    const { batch } = this;
    this.batch = [];
    this.batchBytes = 0;
    if (batch.length > 0 && !this.isClosed) this.carrier.send(encodeFrames(batch));
  }

  private receiveFrame(frame: Frame): void {
    const { type, id, payload } = frame;
    if (type === FRAME.credit && payload.readUInt32BE() < LEAST_COST)
      throw new WireError('a credit is for less than any frame costs');
    if (id === 0) return this.receiveOwn(frame);
    if (type === FRAME.offer) return this.receiveOffer(frame);
    if (id > this.lastId) throw new WireError('a frame names a stream that was never offered');
    // The link's credit goes back on arrival, so a slow reader holds up its own stream alone.
    if (type === FRAME.data && (this.owed += costOf(payload)) >= LINK_WINDOW / 8) {
      this.send(FRAME.credit, 0, creditOf(this.owed));
      this.owed = 0;
    }
    const stream = this.streams.get(id);
    if (stream) stream.receive(frame);
    // Frames may cross a reset.
    else this.noteStray();
  }

  private receiveOffer({ id, payload }: Frame): void {
    const { onOffer } = this.options;
    if (!onOffer || id <= this.lastId) throw new WireError('an offer came out of turn');
    this.lastId = id;
    if (this.size >= STREAMS_PER_LINK) return this.send(FRAME.reset, id, Buffer.from(RESET.busy));
    const stream = new Stream(this, id);
    this.streams.set(id, stream);
    onOffer(stream, payload);
  }

  private receiveOwn({ type, payload }: Frame): void {
    if (type === FRAME.credit) {
      if ((this.credit += payload.readUInt32BE()) > LINK_WINDOW)
        throw new WireError('the link got credit that it had not spent');
      this.flushSoon();
    } else if (type === FRAME.drain) {
      if (this.isDraining) return this.noteStray();
      this.isDraining = true;
      for (const stream of this.streams.values()) stream.emit('draining');
      this.emit('draining');
    } else if (type === FRAME.heartbeat) {
      this.noteStray();
    } else {
      throw new WireError('a frame names no stream');
    }
  }
}
