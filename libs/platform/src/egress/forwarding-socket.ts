import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { OutboundProxy } from '#libs/platform/config';
import { nameOf, refusalBy } from './proxy-tunnel.js';

/** HTTP has no way to tell a proxy's answer from the host's. After these, the proxy has sent nothing. */
const NOT_SENT = [
  /^\S+ 407/,
  /\r\nx-squid-error: *ERR_(ACCESS_DENIED|CONNECT_FAIL|DNS_FAIL)\b/i,
  /^\S+ (40[13]|500 Unable to connect)[^]*\r\nserver: *tinyproxy/i,
];

function headOf(chunk: Buffer): string {
  const end = chunk.indexOf('\r\n\r\n');
  return chunk.toString('latin1', 0, end < 0 ? undefined : end + 2);
}

/**
 * Stands in for a connection to a plain http host, where the proxy opens no tunnel. It carries one
 * request, and gives it the form that a proxy forwards, so that it serves undici and Node's client alike.
 */
export class ForwardingSocket extends Duplex {
  private hasAsked = false;
  private hasHeard = false;

  constructor(
    private readonly socket: Socket,
    private readonly proxy: OutboundProxy,
    private readonly authority: string,
  ) {
    super({ allowHalfOpen: false });
    socket
      .on('data', (chunk: Buffer) => {
        const failure = this.hasHeard ? undefined : this.failureIn(headOf(chunk));
        this.hasHeard = true;
        if (failure) this.destroy(failure);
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
    const lines = [
      start.replace(' ', () => ` http://${this.authority}`),
      'connection: close',
      // A cached key set would keep a withdrawn key alive.
      'cache-control: no-cache',
      ...(authorization ? [`proxy-authorization: ${authorization}`] : []),
      ...fields.filter((field) => !/^(connection|proxy-[\w-]+):/i.test(field)),
    ];
    return Buffer.concat([Buffer.from(lines.join('\r\n'), 'latin1'), chunk.subarray(head.length)]);
  }

  /** An error page is not passed on: it is not the host's answer, and may repeat the proxy's credentials. */
  private failureIn(head: string): Error | undefined {
    const status = Number(head.split(' ', 2)[1]);
    if (NOT_SENT.some((sign) => sign.test(head)))
      return refusalBy(this.proxy, status, this.authority);
    return /\r\nx-squid-error:/i.test(head)
      ? new Error(`${nameOf(this.proxy)} got no answer from ${this.authority} (HTTP ${status})`)
      : undefined;
  }
}
