import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Server as Listener, type Socket } from 'node:net';

export interface ReadTimeouts {
  readonly headersMs: number;
  /** A body may take this long, and a second more for each `bytesPerSecond` that has come. */
  readonly bodyMs: number;
  readonly bytesPerSecond: number;
  readonly checkEveryMs: number;
}

const READ_TIMEOUTS: ReadTimeouts = {
  headersMs: 10_000,
  bodyMs: 10_000,
  bytesPerSecond: 8192,
  checkEveryMs: 1000,
};
const WHOLE_REQUEST_MS = 120_000;
/** Time for a newcomer to show its credential, in which an idle connection is evicted before it. */
const NEWCOMER_MS = 1000;
const MAX_PIPELINED = 16;
/** A silence after which no request is taken to be on its way. */
const QUIET_MS = 250;

class Connection {
  /** Set by the app once a request on it has earned that. It is then never evicted while in use. */
  trusted = false;
  readonly openedAt = performance.now();
  /** The answers that are not yet sent. More than one, only for a client that pipelines. */
  readonly responses: ServerResponse[] = [];
  latest: IncomingMessage | undefined;
  /** When the latest request began, or its answer ended. */
  changedAt = this.openedAt;
  /** What had been read when the latest request began. */
  bytesBefore = 0;
  /** What had been read when its answer ended. */
  bytesAfter = 0;
  warned = false;

  constructor(readonly socket: Socket) {}
}

/** Keeps slow and idle clients from using up a server's connections, and lets go of them gently. */
export class Connections {
  private readonly all = new Map<Socket, Connection>();
  /** Oldest first, in both. */
  private readonly strangers = new Set<Connection>();
  private readonly idle = new Set<Connection>();
  private lastAnswers = false;
  private closedAt = Infinity;

  constructor(
    private readonly server: Server,
    readonly limit: number,
    private readonly timeouts = READ_TIMEOUTS,
  ) {
    Object.assign(server, {
      headersTimeout: timeouts.headersMs,
      requestTimeout: WHOLE_REQUEST_MS,
      connectionsCheckingInterval: timeouts.checkEveryMs,
    });
    const timer = setInterval(() => this.checkPace(), timeouts.checkEveryMs).unref();
    server
      .on('connection', (socket: Socket) => this.accept(socket))
      .on('close', () => clearInterval(timer))
      .prependListener('request', (request: IncomingMessage, response: ServerResponse) =>
        this.begin(request, response),
      );
  }

  get size(): number {
    return this.all.size;
  }

  get isKeepingAlive(): boolean {
    return !this.lastAnswers;
  }

  trust({ socket }: IncomingMessage): void {
    const connection = this.all.get(socket);
    if (!connection || connection.trusted) return;
    connection.trusted = true;
    this.strangers.delete(connection);
    if (connection.responses.length === 0) this.idle.add(connection);
  }

  /** Whether no request on it still waits for its answer. */
  isAnswered(socket: Socket): boolean {
    return this.all.get(socket)?.responses.length === 0;
  }

  /** After an upgrade, its new owner limits, times and closes it. */
  handOver(socket: Socket): void {
    const connection = this.all.get(socket);
    if (connection) this.forget(connection);
  }

  /** From now on each answer is its connection's last, and says so. */
  stopKeepingAlive(): void {
    this.lastAnswers = true;
    for (const { responses } of this.all.values()) {
      const last = responses.at(-1);
      if (last && !last.headersSent) last.setHeader('connection', 'close');
    }
  }

  /** The HTTP server's own `close` would cut idle connections, and a request that is on its way. */
  stopAccepting(): void {
    this.closedAt = performance.now();
    Listener.prototype.close.call(this.server);
  }

  /** After `stopAccepting`, ends the connections on which nothing has happened for a while. */
  closeQuiet(): void {
    const now = performance.now();
    for (const { socket, responses, changedAt, bytesAfter } of this.all.values()) {
      if (responses.length > 0 || socket.bytesRead > bytesAfter) continue;
      if (now - Math.max(changedAt, this.closedAt) >= QUIET_MS) socket.destroy();
    }
  }

  closeAll(): void {
    for (const socket of this.all.keys()) socket.destroy();
  }

  private accept(socket: Socket): void {
    if (this.all.size >= this.limit && !this.evict()) return void socket.destroy();
    const connection = new Connection(socket);
    this.all.set(socket, connection);
    this.strangers.add(connection);
    socket.once('close', () => {
      this.forget(connection);
      // Node tells only the answer whose turn it is, and the others would wait for ever.
      for (const response of connection.responses.filter((queued) => !queued.socket))
        response.destroy().emit('close');
    });
  }

  private evict(): boolean {
    const [[stranger], [idle]] = [this.strangers, this.idle];
    const hadItsChance = stranger && performance.now() - stranger.openedAt > NEWCOMER_MS;
    const victim = hadItsChance ? stranger : (idle ?? stranger);
    if (!victim) return false;
    this.forget(victim);
    victim.socket.destroy();
    return true;
  }

  private forget(connection: Connection): void {
    this.all.delete(connection.socket);
    this.strangers.delete(connection);
    this.idle.delete(connection);
  }

  private begin(request: IncomingMessage, response: ServerResponse): void {
    const { socket } = request;
    const connection = this.all.get(socket);
    if (!connection) return void response.destroy();
    if (this.lastAnswers) response.setHeader('connection', 'close');
    this.idle.delete(connection);
    connection.latest = request;
    connection.changedAt = performance.now();
    connection.bytesBefore = connection.bytesAfter;
    connection.warned = false;
    if (connection.responses.push(response) > MAX_PIPELINED) socket.destroy();
    response.once('close', () => this.end(connection, response));
  }

  private end(connection: Connection, response: ServerResponse): void {
    const { responses, socket } = connection;
    responses.splice(responses.indexOf(response), 1);
    if (responses.length > 0) return;
    // What is left of an unread body must still keep the pace.
    if (connection.latest?.complete) {
      connection.latest = undefined;
      connection.changedAt = performance.now();
    }
    connection.bytesAfter = socket.bytesRead;
    if (connection.trusted && !socket.destroyed) this.idle.add(connection);
  }

  /** Whoever reads a slow body gets its `timeout` event, and one round in which to refuse it. */
  private checkPace(): void {
    const now = performance.now();
    const { bodyMs, bytesPerSecond } = this.timeouts;
    for (const connection of this.all.values()) {
      const { socket, latest, changedAt, bytesBefore, responses } = connection;
      if (!latest) continue;
      if (latest.complete) {
        if (responses.length > 0) continue;
        connection.latest = undefined;
        connection.bytesAfter = socket.bytesRead;
      } else if (
        now - changedAt >
        bodyMs + (1000 * (socket.bytesRead - bytesBefore)) / bytesPerSecond
      ) {
        if (connection.warned || !latest.emit('timeout')) socket.destroy();
        connection.warned = true;
      }
    }
  }
}
