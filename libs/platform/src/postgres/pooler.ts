import pg from 'pg';
import { cannotConnect } from './remedy.js';

/** For how long a pooler such as PgBouncer lends a server connection, if there is one. */
export type Pooler = 'none' | 'session' | 'transaction';

/** A pooler with no connection to lend would keep a query waiting for minutes. */
const TIMEOUTS = { connectionTimeoutMillis: 5000, query_timeout: 10_000 };

async function backendOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid;
}

/** The first contact with a database: where it cannot be used, this says how to mend that. */
export async function probeDatabase(url: string): Promise<Pooler> {
  const clients: pg.Client[] = [];
  async function connect(): Promise<pg.Client> {
    const client = new pg.Client({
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
    return a !== b && a === c && b === d ? 'session' : 'transaction';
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
