import { maxHeaderSize } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { OutboundProxy } from '#libs/platform/config';
import { nameOf, refusalBy } from './proxy-tunnel.js';

/** HTTP has no way to tell a proxy's answer from the host's. After these, the proxy has sent nothing. */
const NOT_SENT = [
  // A proxy takes this header out of a host's own 407.
  /^\S+ 407[^]*\r\nproxy-authenticate:/i,
  // Not ERR_ACCESS_DENIED, which Squid also gives in place of an answer that its rules forbid.
  /\r\nx-squid-error: *ERR_(CONNECT_FAIL|DNS_FAIL)\b/i,
  /^\S+ (40[13]|500 Unable to connect)[^]*\r\nserver: *tinyproxy/i,
];

function headOf(chunk: Buffer): string {
  const end = chunk.indexOf('\r\n\r\n');
  return chunk.toString('latin1', 0, end < 0 ? undefined : end + 2);
}

/** `chunk`, with other lines in place of its head. */
const withHead = (chunk: Buffer, head: string, lines: readonly string[]): Buffer =>
  Buffer.concat([Buffer.from(lines.join('\r\n'), 'latin1'), chunk.subarray(head.length)]);

const isEndToEnd = (field: string): boolean => !/^(connection|proxy-[\w-]+):/i.test(field);

/**
 * Stands in for a connection to a plain http host, where the proxy opens no tunnel. It carries one
 * request, and gives it the form that a proxy forwards, so that it serves undici and Node's client alike.
 */
export class ForwardingSocket extends Duplex {
  private hasAsked = false;
  /** What has come of the answer, until its head is whole. */
  private heard: Buffer | undefined = Buffer.alloc(0);

  constructor(
    private readonly socket: Socket,
    private readonly proxy: OutboundProxy,
    private readonly authority: string,
  ) {
    super({ allowHalfOpen: false });
    socket
      .on('data', (chunk: Buffer) => {
        if (this.heard) this.readHead(Buffer.concat([this.heard, chunk]));
        else if (!this.push(chunk)) socket.pause();
      })
      .on('end', () => this.push(null))
      .on('timeout', () => this.emit('timeout'))
      .on('error', (error) => this.destroy(error));
  }

  override _read(): void {
    this.socket.resume();
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: (error?: Error | null) => void): void {
    this.socket.write(this.hasAsked ? chunk : this.addressed(chunk), done);
    this.hasAsked = true;
  }

  override _final(done: () => void): void {
    this.socket.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    done(error);
  }

  // What HTTP clients call on a socket.
  readonly ref = (): unknown => this.socket.ref();
  readonly unref = (): unknown => this.socket.unref();
  readonly setTimeout = (ms: number): unknown => this.socket.setTimeout(ms);
  readonly setNoDelay = (): this => this;
  readonly setKeepAlive = (): this => this;

  /** Both clients write the request line and the headers in one piece. */
  private addressed(chunk: Buffer): Buffer {
    const head = headOf(chunk);
    const [start = '', ...fields] = head.split('\r\n');
    const { authorization } = this.proxy;
    return withHead(chunk, head, [
      start.replace(' ', () => ` http://${this.authority}`),
      'connection: close',
      // A cached key set would keep a withdrawn key alive.
      'cache-control: no-cache',
      ...(authorization ? [`proxy-authorization: ${authorization}`] : []),
      ...fields.filter(isEndToEnd),
    ]);
  }

  private readHead(bytes: Buffer): void {
    this.heard = bytes;
    if (!bytes.includes('\r\n\r\n')) {
      if (bytes.length > maxHeaderSize)
        this.destroy(new Error(`the answer of ${this.authority} has too long a head`));
      return;
    }
    const head = headOf(bytes);
    const failure = this.failureIn(head);
    if (failure) return void this.destroy(failure);
    // The answer itself follows a 100 Continue.
    const interim = /^(\S+ 1\d\d\b[^]*?\r\n\r\n)+/.exec(bytes.toString('latin1'))?.[0].length;
    if (interim) {
      this.push(bytes.subarray(0, interim));
      return this.readHead(bytes.subarray(interim));
    }
    this.heard = undefined;
    // tinyproxy closes without saying so, and the client would lose its next request here.
    const [start = '', ...fields] = head.split('\r\n');
    this.push(withHead(bytes, head, [start, 'connection: close', ...fields.filter(isEndToEnd)]));
  }

  /** An error page is not passed on: it is not the host's answer, and may repeat the proxy's credentials. */
  private failureIn(head: string): Error | undefined {
    const status = Number(head.split(' ', 2)[1]);
    if (NOT_SENT.some((sign) => sign.test(head)))
      return refusalBy(this.proxy, status, this.authority);
    if (status !== 407 && !/\r\nx-squid-error:/i.test(head)) return undefined;
    const what = status < 500 ? 'refused the request to, or the answer of,' : 'got no answer from';
    return new Error(`${nameOf(this.proxy)} ${what} ${this.authority} (HTTP ${status})`);
  }
}
