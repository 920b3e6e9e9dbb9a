import { EventEmitter } from 'node:events';
import type { PGlite } from '@electric-sql/pglite';
import { Framer, includesType, query, typeOf } from './wire.js';

export interface BackendOutput {
  readonly bytes: Buffer;
  /** No transaction is open, so the backend can go to another client. */
  readonly idle: boolean;
}

/** Query and Execute. */
const RUNS_A_STATEMENT = 'QE';
/** CommandComplete, ErrorResponse, EmptyQueryResponse and PortalSuspended. */
const ENDS_A_STATEMENT = 'CEIs';

/** PGlite's one backend, lent to one client at a time. */
export class Backend extends EventEmitter<{ notification: [channel: string, message: Buffer] }> {
  private lastLoan: Promise<void> = Promise.resolve();
  private searchPath: string | undefined;

  constructor(
    private readonly database: PGlite,
    private readonly crash: (cause: string) => never,
  ) {
    super();
    this.setMaxListeners(0);
  }

  /** Waits for the backend, and returns the function that gives it back. */
  async borrow(searchPath: string): Promise<() => void> {
    const previous = this.lastLoan;
    let giveBack = (): void => undefined;
    this.lastLoan = new Promise((resolve) => (giveBack = resolve));
    await previous;
    if (searchPath !== this.searchPath)
      await this.execute(query(`SET search_path TO ${searchPath}`));
    this.searchPath = searchPath;
    return giveBack;
  }

  async execute(messages: Buffer): Promise<BackendOutput> {
    const framer = new Framer(1);
    const kept: Buffer[] = [];
    let ready: Buffer | undefined;
    const onRawData = (data: Uint8Array): void => {
      for (const message of framer.push(Buffer.from(data))) {
        if (typeOf(message) === 'A') {
          this.emit('notification', message.toString('utf8', 9, message.indexOf(0, 9)), message);
        } else if (typeOf(message) === 'Z') {
          // After an error PGlite says "ready" twice, which a client would count.
          ready = message;
        } else {
          kept.push(message);
        }
      }
    };
    await this.database.execProtocolRawStream(messages, { onRawData });
    const bytes = Buffer.concat(ready ? [...kept, ready] : kept);
    // A client would take a bare "ready" for a statement that succeeded with no rows.
    if (includesType(messages, RUNS_A_STATEMENT) && !includesType(bytes, ENDS_A_STATEMENT))
      this.crash('a statement ended with neither a result nor an error');
    return {
      bytes,
      idle: ready?.toString('latin1', 5) === 'I',
    };
  }

  maintain(): Promise<void> {
    return this.run('VACUUM (ANALYZE)', 'CHECKPOINT');
  }

  /**
   * Stops the timer for unreported statistics, which waits for a time of day. After a step back of over
   * 24 days it is too long for `setTimeout`, and would fire and log a warning every millisecond.
   */
  afterClockSteppedBack(): Promise<void> {
    return this.run('SELECT pg_stat_force_next_flush()');
  }

  private async run(...statements: string[]): Promise<void> {
    const giveBack = await this.borrow('public');
    try {
      for (const statement of statements) await this.execute(query(statement));
    } finally {
      giveBack();
    }
  }

  async close(): Promise<void> {
    await this.borrow('public');
    await this.database.close();
  }
}
