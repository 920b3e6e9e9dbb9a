import type { ChildProcess } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { Server, type Socket } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { LIMITS, type Cidr, type OutboundProxies } from '#libs/platform/config';
import {
  EgressRefused,
  literalRefusal,
  LookupQueue,
  openGuarded,
  openTrusted,
} from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import { dotted } from './addresses.js';
import { answerQuery } from './dns.js';
import { formatHost, isHostName } from './hosts.js';
import { NotedStderr } from './notes.js';
import { isLoopback, namesLocalhost, type Destination, type HostPolicy } from './policy.js';

/** From the helper: the server is calling `connect`. */
interface Wanted {
  readonly address: string;
  readonly port: number;
}

const FIRST_TICKET = 0x7f_40_00_00;
const TICKETS = 2 ** 20;
const ARRIVAL_MS = 5000;
const OPENING_MS = 2000;
const NOT_LISTED = 'it is not in sandbox.hosts';
const ignore = (): void => undefined;

/**
 * Carries one sandbox's connections to the hosts that it may reach.
 *
 * An allowed connection gets a ticket: a loopback address at which the server's socket then arrives.
 */
export class Relay {
  private readonly stderr = new NotedStderr();
  private readonly lookups = new LookupQueue();
  private readonly expected = new Map<string, (inside: Socket) => void>();
  private readonly closers = new Set<() => void>();
  private connections = 0;
  private issued = 0;
  private closed = false;

  constructor(
    private readonly policy: HostPolicy,
    private readonly proxies: OutboundProxies | undefined,
  ) {}

  /** Serves the helper until its process ends. Returns its stderr, with a line for each refusal. */
  attach(child: ChildProcess, stderr: Readable): Readable {
    child.on('message', (wanted: Wanted, handle) => {
      if (handle instanceof UdpSocket) this.serveDns(handle);
      else if (handle instanceof Server) this.serveTcp(handle);
      else void this.admit(wanted).then((ticket) => child.send({ ticket }, ignore));
    });
    child.once('exit', () => {
      this.closed = true;
      for (const close of this.closers) close();
    });
    return pipeline(stderr, this.stderr, ignore);
  }

  private serveDns(socket: UdpSocket): void {
    socket.on('error', ignore).on('message', (query, { address, port }) => {
      const answer = answerQuery(query, (name) => {
        const standIn = this.policy.addressOf(name);
        // A name such as _443._https.example.com comes with a lookup of the host itself.
        if (!standIn && isHostName(name) && !name.startsWith('_'))
          this.stderr.note(`refused ${name}: ${NOT_LISTED}`);
        return standIn;
      });
      if (answer && port > 0) socket.send(answer, port, address, ignore);
    });
    this.atExit(() => socket.close());
  }

  private serveTcp(server: Server): void {
    server.on('error', ignore).on('connection', (inside) => {
      const arrive = this.expected.get(inside.localAddress ?? '');
      if (arrive) arrive(this.keep(inside.setNoDelay()));
      else inside.destroy();
    });
    this.atExit(() => server.close());
  }

  /** The ticket, or nothing if the connection is refused. */
  private async admit(wanted: Wanted): Promise<string | undefined> {
    const destination = this.policy.destinationOf(wanted.address, wanted.port);
    const { host, ranges, mustNameLocalhost } = destination;
    const limit = LIMITS.connectionsPerSandbox;
    const refusal = !ranges
      ? NOT_LISTED
      : this.connections >= limit
        ? `the server has reached the limit of ${limit} open connections`
        : literalRefusal(host, ranges)?.reason;
    if (!ranges || refusal) {
      this.stderr.note(`refused ${formatHost(destination)}: ${refusal}`);
      return undefined;
    }

    this.connections++;
    // Loopback answers at once, so the client can be told the outcome and try its next address.
    // For another host the wait would stall a client that expects `connect` not to block.
    const waits = isLoopback(host) && !mustNameLocalhost;
    const early = waits ? await this.connect(destination, ranges) : undefined;
    if (waits && !early) {
      this.connections--;
      return undefined;
    }
    const ticket = dotted(FIRST_TICKET + (this.issued++ % TICKETS));
    void this.carry(ticket, destination, ranges, early).finally(() => this.connections--);
    return ticket;
  }

  private async carry(
    ticket: string,
    destination: Destination,
    ranges: readonly Cidr[],
    early: Socket | undefined,
  ): Promise<void> {
    const inside = await this.arrival(ticket);
    if (!inside) return void early?.destroy();
    if (destination.mustNameLocalhost) {
      const opening = await openingOf(inside);
      // A browser opens connections that it may never use.
      if (!opening) return reset(inside);
      if (!namesLocalhost(opening)) {
        this.stderr.note(`refused ${formatHost({ ...destination, host: '::1' })}: ${NOT_LISTED}`);
        return reset(inside);
      }
    }
    const outside = early ?? (await this.connect(destination, ranges));
    if (!outside) return reset(inside);
    await Promise.all([forward(inside, outside), forward(outside, inside)]);
  }

  private arrival(ticket: string): Promise<Socket | undefined> {
    return new Promise((resolve) => {
      const settle = (inside?: Socket): void => {
        clearTimeout(timer);
        this.expected.delete(ticket);
        resolve(inside);
      };
      const timer = setTimeout(settle, ARRIVAL_MS).unref();
      this.expected.set(ticket, settle);
    });
  }

  private async connect(to: Destination, ranges: readonly Cidr[]): Promise<Socket | undefined> {
    const endpoint = { host: to.host, port: to.port, protocol: 'tcp' } as const;
    const settings = { egressAllow: ranges, outboundProxies: this.proxies };
    try {
      return this.keep(
        await (to.fromOperator
          ? openTrusted(endpoint, this.proxies)
          : openGuarded(endpoint, settings, this.lookups.find)),
      );
    } catch (error) {
      this.stderr.note(
        error instanceof EgressRefused
          ? `refused ${formatHost(to)}: ${error.reason}`
          : `could not connect to ${formatHost(to)}: ${describeError(error)}`,
      );
      return undefined;
    }
  }

  private keep(socket: Socket): Socket {
    socket.allowHalfOpen = true;
    const close = (): void => void socket.destroy();
    socket.on('error', ignore).once('close', () => this.closers.delete(close));
    this.atExit(close);
    return socket;
  }

  private atExit(close: () => void): void {
    if (this.closed) close();
    else this.closers.add(close);
  }
}

/** The first bytes, which are left to be read again. */
async function openingOf(socket: Socket): Promise<Buffer | null> {
  await once(socket, 'readable', { signal: AbortSignal.timeout(OPENING_MS) }).catch(ignore);
  const opening = socket.read() as Buffer | null;
  if (opening) socket.unshift(opening);
  return opening;
}

/** Ends when `from` has closed. A failure is passed on as one, so that a cut reply does not seem whole. */
async function forward(from: Socket, to: Socket): Promise<void> {
  from.pipe(to);
  if (!from.closed) await new Promise((resolve) => from.once('close', resolve));
  if (from.errored || !from.readableEnded) reset(to);
}

function reset(socket: Socket): void {
  // Node cannot reset a socket that is being shut down, nor one to an https:// proxy.
  if (socket.destroyed || socket.writableEnded || socket instanceof TLSSocket) socket.destroy();
  else socket.resetAndDestroy();
}
