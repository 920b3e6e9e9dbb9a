import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { PostgresClient } from './client.js';
import { cannotConnect } from './remedy.js';

/**
 * For how long a pooler such as PgBouncer lends a server connection, if there is one. A relay, such as
 * Neon's, greets as a pooler does, but opens a server connection for each client.
 */
export type Pooler = 'none' | 'relay' | 'session' | 'transaction';

/** A pooler with no connection to lend would keep a query waiting for minutes. */
const TIMEOUTS = { connectionTimeoutMillis: 5000, query_timeout: 10_000 };

async function backendOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid;
}

/** Whether a backend soon ends, now that its client has left. A pooler would keep it for the next. */
async function endsSoon(pid: unknown, observer: pg.Client): Promise<boolean> {
  for (let turn = 0; turn < 8; turn++) {
    await sleep(20);
    const { rowCount } = await observer.query('SELECT FROM pg_stat_activity WHERE pid = $1', [pid]);
    if (rowCount === 0) return true;
  }
  return false;
}

/** The first contact with a database: where it cannot be used, this says how to mend that. */
export async function probeDatabase(url: string): Promise<Pooler> {
  const clients: pg.Client[] = [];
  async function connect(): Promise<pg.Client> {
    const client = new PostgresClient({
      ...TIMEOUTS,
      connectionString: url,
      application_name: 'gatehouse',
    });
    clients.push(client.on('error', () => undefined));
    await client.connect();
    return client;
  }
  try {
    const first = await connect();
    // A pooler greets with a process id of its own making. The embedded database gives none.
    const { processID } = first as pg.Client & { processID: number | null };
    if (!processID || processID === (await backendOf(first))) return 'none';

    // Statement pooling refuses this.
    await first.query('BEGIN');
    await first.query('COMMIT');
    const second = await connect();
    const backends: unknown[] = [];
    for (const client of [first, second, first, second]) backends.push(await backendOf(client));
    const [a, b, c, d] = backends;
    if (a === b || a !== c || b !== d) return 'transaction';
    await first.end();
    return (await endsSoon(a, second)) ? 'relay' : 'session';
  } catch (error) {
    return cannotConnect(error);
  } finally {
    for (const client of clients) client.end().catch(() => undefined);
  }
}

/**
 * Session pooling keeps a client waiting until another disconnects, and PgBouncer's default pool is smaller
 * than Gatehouse's are together. Brief connections take turns.
 */
export const poolOptionsFor = (pooler: Pooler): pg.PoolConfig =>
  pooler === 'session' ? { idleTimeoutMillis: 500, maxLifetimeSeconds: 1 } : {};
