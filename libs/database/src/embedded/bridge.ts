import type net from 'node:net';
import type { Backend } from './backend.js';
import { frame, Framer, GREETING, query, READY, typeOf } from './wire.js';

const LISTEN = /^\s*(UN)?LISTEN\s+"?([^";\s]+)"?\s*;?\s*$/i;
/** Query, Sync and Flush: the messages after which a client waits for an answer. */
const ENDS_A_BATCH = 'QSH';

/** Lets many clients share one backend, a transaction at a time, as PgBouncer would. */
export class Client {
  private readonly channels = new Set<string>();
  private searchPath = 'public';
  private giveBack: (() => void) | undefined;

  constructor(
    private readonly socket: net.Socket,
    private readonly backend: Backend,
  ) {}

  async serve(): Promise<void> {
    const notify = (channel: string, message: Buffer): void => {
      if (this.channels.has(channel)) this.socket.write(message);
    };
    this.backend.on('notification', notify);
    try {
      await this.converse();
    } catch {
      // The client sees its socket close, and reports that.
    } finally {
      this.backend.off('notification', notify);
      this.socket.destroy();
      if (this.giveBack) await this.backend.execute(query('ROLLBACK')).finally(this.giveBack);
    }
  }

  private async converse(): Promise<void> {
    const framer = new Framer(0);
    let batch: Buffer[] | undefined;
    for await (const chunk of this.socket as AsyncIterable<Buffer>) {
      for (const message of framer.push(chunk)) {
        if (!batch) {
          this.searchPath = /search_path=("?\w+"?)/.exec(message.toString())?.[1] ?? 'public';
          this.socket.write(GREETING);
          batch = [];
        } else if (typeOf(message) === 'X') {
          return;
        } else {
          batch.push(message);
          if (ENDS_A_BATCH.includes(typeOf(message)))
            await this.run(Buffer.concat(batch.splice(0)));
        }
      }
    }
  }

  private async run(messages: Buffer): Promise<void> {
    if (
      typeOf(messages) === 'Q' &&
      this.endsListening(messages.toString('utf8', 5, messages.length - 1))
    ) {
      this.socket.write(Buffer.concat([frame('C', 'UNLISTEN\0'), READY]));
      return;
    }
    this.giveBack ??= await this.backend.borrow(this.searchPath);
    const { bytes, idle } = await this.backend.execute(messages);
    this.socket.write(bytes);
    if (idle) {
      this.giveBack();
      this.giveBack = undefined;
    }
  }

  /** Tracks LISTEN. An UNLISTEN stays here, as on the shared backend it would silence everyone. */
  private endsListening(sql: string): boolean {
    const [, un, channel] = LISTEN.exec(sql.replace(/^[ \t]*--.*$/gm, '')) ?? [];
    if (channel === undefined) return false;
    if (!un) this.channels.add(channel);
    else if (channel === '*') this.channels.clear();
    else this.channels.delete(channel);
    return un !== undefined;
  }
}
