import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StartupError } from '#libs/platform/config';
import { describeError, throttledLogger, type Logger } from '#libs/platform/log';
import { faultOf, fullDisk, fatalErrorFrame, type Fault } from './fault.js';
import { diskShortfall } from './disk-space.js';

/** Without a fault, the process is ready for clients. */
export interface EmbeddedReport {
  readonly fault?: Fault;
}

export interface EmbeddedDatabase {
  readonly url: string;
  stop(): Promise<void>;
}

const REOPEN_EVERY_MS = 1000;
const LAST_MESSAGE_MS = 200;

/**
 * Runs PGlite in a process of its own, behind a socket that any PostgreSQL client can use. A process that crashes
 * is replaced. The socket stays here, so that clients hear the cause meanwhile.
 */
export async function startEmbeddedDatabase(
  dataDir: string,
  log?: Logger,
): Promise<EmbeddedDatabase> {
  const socketDir = await mkdtemp(path.join(tmpdir(), 'gatehouse-db-'));
  process.once('exit', () => rmSync(socketDir, { recursive: true, force: true }));
  const database = new Supervisor(dataDir, socketDir, log);
  await database.start();
  return database;
}

/** Its last message may be read after its exit. But Node reports no disconnect while it has a socket to hand over. */
async function endOf(child: ChildProcess): Promise<string> {
  const disconnected = new Promise((resolve) => child.once('disconnect', resolve));
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  await Promise.race([disconnected, sleep(LAST_MESSAGE_MS)]);
  return String(signal ?? code);
}

class Supervisor implements EmbeddedDatabase {
  private readonly server = net.createServer({ pauseOnConnect: true }, (socket) =>
    this.admit(socket),
  );
  private readonly stopping = new AbortController();
  /** Clients that wait to be handed to a busy process. */
  private readonly queued = new Set<net.Socket>();
  private child: ChildProcess | undefined;
  private ended: Promise<unknown> = Promise.resolve();
  private fault: Fault | undefined;

  constructor(
    private readonly dataDir: string,
    private readonly socketDir: string,
    private readonly log?: Logger,
  ) {}

  get url(): string {
    return `postgresql://postgres@localhost/postgres?host=${encodeURIComponent(this.socketDir)}`;
  }

  async start(): Promise<void> {
    await this.open('create');
    if (this.fault) {
      throw new StartupError(
        `The embedded database in ${this.dataDir} did not start: ${this.fault.message}`,
      );
    }
    await once(this.server.listen(path.join(this.socketDir, '.s.PGSQL.5432')), 'listening');
    void this.keepOpen();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.server.close();
    if (this.child?.connected) this.child.disconnect();
    await this.ended;
  }

  private admit(socket: net.Socket): void {
    socket.on('error', () => socket.destroy());
    if (this.fault) return void socket.resume().end(fatalErrorFrame(this.fault));
    this.queued.add(socket);
    this.child?.send('client', socket, (error) => {
      this.queued.delete(socket);
      if (error) socket.destroy();
    });
  }

  /** Resolves once a new process is ready, or has ended and left a fault. */
  private async open(mode: 'create' | 'reopen'): Promise<void> {
    const lack = await diskShortfall(this.dataDir);
    if (lack) this.fault = fullDisk(lack);
    if (lack || this.stopping.signal.aborted) return;

    const script = new URL('process.js', import.meta.url);
    const child = fork(script, [this.dataDir, this.socketDir, mode], { execArgv: [] });
    this.child = child;
    this.ended = endOf(child)
      .then(
        (how) => (this.fault ??= faultOf(`its process ended with ${how}`)),
        (error: unknown) => (this.fault = faultOf(describeError(error))),
      )
      .finally(() => {
        for (const socket of this.queued) socket.destroy();
        this.queued.clear();
      });
    const ready = new Promise<void>((resolve) =>
      child.on('message', ({ fault }: EmbeddedReport) => {
        this.fault = fault;
        if (!fault) resolve();
      }),
    );
    await Promise.race([ready, this.ended]);
  }

  private async keepOpen(): Promise<void> {
    const { signal } = this.stopping;
    const logError = this.log && throttledLogger(this.log, 'the embedded database is down');
    for (await this.ended; !signal.aborted; await this.ended) {
      logError?.(this.fault?.message);
      await sleep(REOPEN_EVERY_MS, undefined, { ref: false });
      await this.open('reopen').catch((error: unknown) => {
        this.fault = faultOf(describeError(error));
      });
      if (!this.fault) this.log?.info('the embedded database is open again');
    }
  }
}
