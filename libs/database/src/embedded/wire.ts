/** The few parts of PostgreSQL's wire protocol that the bridge has to understand. */

export const typeOf = (message: Buffer): string => message.toString('latin1', 0, 1);

export function frame(type: string, body: string | Buffer): Buffer {
  const message = Buffer.concat([Buffer.alloc(5, type), Buffer.from(body)]);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

export const query = (sql: string): Buffer => frame('Q', `${sql}\0`);

/** Whether whole messages, one after another, include one of these types. */
export function includesType(messages: Buffer, types: string): boolean {
  for (let at = 0; at < messages.length; at += 1 + Math.max(4, messages.readInt32BE(at + 1)))
    if (types.includes(typeOf(messages.subarray(at)))) return true;
  return false;
}

export const READY = frame('Z', 'I');

export const GREETING = Buffer.concat([
  frame('R', Buffer.alloc(4)),
  frame('S', 'client_encoding\0UTF8\0'),
  frame('K', Buffer.alloc(8)),
  READY,
]);

/** Cuts a byte stream into messages. A client's first message has no type byte. */
export class Framer {
  private chunks: Buffer[] = [];
  private buffered = 0;
  private needed = 5;

  constructor(private typeBytes: 0 | 1) {}

  *push(chunk: Buffer): Generator<Buffer> {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    if (this.buffered < this.needed) return;

    let rest = Buffer.concat(this.chunks);
    for (;;) {
      this.needed =
        rest.length < 5 ? 5 : this.typeBytes + Math.max(4, rest.readInt32BE(this.typeBytes));
      if (rest.length < this.needed) break;
      yield rest.subarray(0, this.needed);
      rest = rest.subarray(this.needed);
      this.typeBytes = 1;
    }
    this.chunks = [rest];
    this.buffered = rest.length;
  }
}
