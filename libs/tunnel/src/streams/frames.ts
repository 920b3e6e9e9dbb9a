/** The WebSocket subprotocol. Any change to the frames or to their meaning takes a new version. */
export const WIRE_VERSION = 'gatehouse.tunnel.v1';

export const FRAME = {
  offer: 1,
  accept: 2,
  release: 3,
  reply: 4,
  data: 5,
  end: 6,
  reset: 7,
  credit: 8,
  heartbeat: 9,
  drain: 10,
} as const;

export type FrameType = (typeof FRAME)[keyof typeof FRAME];

export interface Frame {
  readonly type: FrameType;
  /** The stream's number, or 0 for the link itself. */
  readonly id: number;
  readonly payload: Buffer;
}

export const EMPTY = Buffer.alloc(0);
/** One byte of type, six of stream number, and three of length. */
export const HEADER_BYTES = 10;
export const DATA_BYTES = 16 * 2 ** 10;
/** A request's head may hold certificates. */
export const HEAD_BYTES = 512 * 2 ** 10;
export const MESSAGE_BYTES = HEADER_BYTES + HEAD_BYTES;
/** What a stream may have sent that its reader has not taken. */
export const STREAM_WINDOW = 256 * 2 ** 10;
/** What all streams may have on their way, and so the most that a small answer waits behind. */
export const LINK_WINDOW = 2 ** 20;
/** What a shorter data frame counts as, since each one that is held costs memory. */
export const LEAST_COST = 256;
export const STREAMS_PER_LINK = 8192;

const PAYLOAD_BYTES: Readonly<Record<number, readonly [least: number, most: number]>> = {
  [FRAME.offer]: [0, 1024],
  [FRAME.accept]: [0, 64],
  [FRAME.release]: [0, HEAD_BYTES],
  [FRAME.reply]: [0, 64 * 2 ** 10],
  [FRAME.data]: [1, DATA_BYTES],
  [FRAME.end]: [0, 0],
  [FRAME.reset]: [1, 64],
  [FRAME.credit]: [4, 4],
  [FRAME.heartbeat]: [0, 0],
  [FRAME.drain]: [0, 0],
};

/** The other end broke the protocol. The message repeats nothing that it sent. */
export class WireError extends Error {}

export const costOf = ({ length }: Buffer): number => Math.max(length, LEAST_COST);

export function fits(type: number, length: number): type is FrameType {
  const bounds = PAYLOAD_BYTES[type];
  return bounds !== undefined && length >= bounds[0] && length <= bounds[1];
}

export function creditOf(bytes: number): Buffer {
  const payload = Buffer.allocUnsafe(4);
  payload.writeUInt32BE(bytes);
  return payload;
}

export function encodeFrames(frames: readonly Frame[]): Buffer {
  const size = frames.reduce((sum, { payload }) => sum + HEADER_BYTES + payload.length, 0);
  const message = Buffer.allocUnsafe(size);
  let at = 0;
  for (const { type, id, payload } of frames) {
    at = message.writeUInt8(type, at);
    at = message.writeUIntBE(id, at, 6);
    at = message.writeUIntBE(payload.length, at, 3);
    at += payload.copy(message, at);
  }
  return message;
}

/** A message holds whole frames. Their payloads share its memory. */
export function decodeFrames(message: Buffer): Frame[] {
  const frames: Frame[] = [];
  for (let at = 0; at < message.length;) {
    const start = at + HEADER_BYTES;
    if (start > message.length) throw new WireError('a frame is cut short');
    const [type, length] = [message.readUInt8(at), message.readUIntBE(at + 7, 3)];
    if (!fits(type, length)) throw new WireError('a frame has an unknown type or a wrong size');
    if (start + length > message.length) throw new WireError('a frame is cut short');
    const id = message.readUIntBE(at + 1, 6);
    at = start + length;
    frames.push({ type, id, payload: message.subarray(start, at) });
  }
  return frames;
}
