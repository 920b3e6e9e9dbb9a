import { EventEmitter } from 'node:events';
import type { PgPool, PgPoolClient, PgQueryResult } from 'bullmq';
import type pg from 'pg';

const POLL_EVERY_MS = 200;

/** What BullMQ sends to set up the connection that it waits on. */
const LISTEN = /^LISTEN /m;
const NAMING = /set_config\('application_name'/;

/**
 * BullMQ's pool behind a connection pooler, where nothing may rest on a session. So each statement sets
 * its own `search_path`, and one poll for all queues takes the place of LISTEN.
 */
export class PooledJobs extends EventEmitter implements PgPool {
  private readonly listening = new Set<EventEmitter>();
  private readonly timer = setInterval(() => void this.poll(), POLL_EVERY_MS).unref();
  private isPolling = false;

  constructor(private readonly pool: pg.Pool) {
    super();
    this.setMaxListeners(0);
    // The pool replaces an idle connection that broke; whoever needs one next reports a failure.
    pool.on('error', () => undefined);
  }

  async query<Row>(text: string, values: readonly unknown[] = []): Promise<PgQueryResult<Row>> {
    const client = await this.pool.connect();
    // The query is rejected with the same error.
    const ignore = (): void => undefined;
    let failed = true;
    try {
      await client.on('error', ignore).query('BEGIN; SET LOCAL search_path = bullmq');
      const result = await client.query<Row & pg.QueryResultRow>(text, [...values]);
      await client.query('COMMIT');
      failed = false;
      return result;
    } finally {
      // Closing the connection rolls back.
      client.off('error', ignore).release(failed);
    }
  }

  /** BullMQ runs no transaction on such a client, so it need not hold a connection. */
  connect(): Promise<PgPoolClient> {
    const client = Object.assign(new EventEmitter(), {
      query: <Row>(text: string, values?: readonly unknown[]): Promise<PgQueryResult<Row>> => {
        if (LISTEN.test(text)) this.listening.add(client);
        else if (!NAMING.test(text)) return this.query(text, values);
        return Promise.resolve({ rows: [] });
      },
      release: (): void => void this.listening.delete(client),
    });
    return Promise.resolve(client);
  }

  end(): Promise<void> {
    clearInterval(this.timer);
    return this.pool.end();
  }

  private async poll(): Promise<void> {
    if (this.isPolling || this.listening.size === 0) return;
    this.isPolling = true;
    try {
      const { rows } = await this.pool.query<{ queue: string }>(
        `SELECT DISTINCT queue FROM bullmq.job WHERE state = 'waiting'`,
      );
      for (const { queue } of rows)
        for (const client of this.listening)
          client.emit('notification', { channel: 'bullmq_jobs', payload: queue });
    } catch {
      // A worker looks for jobs by itself every few seconds, and reports the outage then.
    } finally {
      this.isPolling = false;
    }
  }
}
