import {
  assertSchemaCompatibility,
  createPostgresBackend,
  LATEST_SCHEMA_VERSION,
  runMigrations,
  setDefaultBackendFactory,
  type QueueOptions,
} from 'bullmq';
import pg from 'pg';
import type { Config } from '#libs/platform/config';
import {
  cannotConnect,
  cannotMigrate,
  dropReadOnlyConnections,
  PooledClient,
  poolOptionsFor,
  PostgresClient,
  type Pooler,
} from '#libs/platform/postgres';
import { redisOptions } from '#libs/platform/redis';
import { isDemoted } from '#libs/platform/state';
import { PooledJobs } from './pooled-jobs.js';

export interface QueueBackend {
  readonly options: QueueOptions;
  /** For after the queues and workers that use it have closed. */
  close(): Promise<void>;
}

/**
 * Jobs live in Redis where there is one, and otherwise in the database. There all that use these
 * options share one pool, of which each of the `workers` keeps a connection to listen on, unless a
 * pooler is in the way.
 */
export function openBackend(
  { databaseUrl, redisUrl }: Config,
  pooler: Pooler,
  workers = 0,
): QueueBackend {
  setDefaultBackendFactory(redisUrl ? undefined : createPostgresBackend);
  // A job only wakes a worker: its outcome is in the database, and a sweep retries a failure.
  const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
  if (redisUrl) {
    // BullMQ's own back-off would leave jobs waiting up to 20 s after Redis has returned.
    const connection = {
      ...redisOptions(redisUrl),
      url: redisUrl,
      retryStrategy: () => 500,
      reconnectOnError: isDemoted,
    };
    const options = { connection, prefix: 'gatehouse:jobs', defaultJobOptions };
    return { options, close: () => Promise.resolve() };
  }
  const common: pg.PoolConfig = {
    Client: PooledClient,
    connectionString: databaseUrl,
    application_name: 'gatehouse jobs',
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  if (pooler !== 'none') {
    const limits = { ...poolOptionsFor(pooler), max: workers > 0 ? 4 : 2, query_timeout: 60_000 };
    const jobs = new PooledJobs(dropReadOnlyConnections(new pg.Pool({ ...common, ...limits })));
    return { options: { connection: jobs, defaultJobOptions }, close: () => jobs.end() };
  }
  const pool = new pg.Pool({
    ...common,
    // BullMQ sets this only on the pools that it makes itself.
    options: '-c search_path="bullmq"',
    max: workers > 0 ? workers + 4 : 2,
  });
  // Each queue and each worker listens for its errors.
  dropReadOnlyConnections(pool).setMaxListeners(0);
  return { options: { connection: pool, defaultJobOptions }, close: () => pool.end() };
}

/** Says whether it changed anything. */
export async function migrateQueues(databaseUrl: string): Promise<boolean> {
  const client = new PostgresClient({
    connectionString: databaseUrl,
    connectionTimeoutMillis: 5000,
  });
  await client
    .on('error', () => undefined)
    .connect()
    .catch(cannotConnect);
  try {
    // `runMigrations` writes even when it has nothing to do, which a read-only database refuses.
    const version = await assertSchemaCompatibility(client).catch(() => 0);
    if (version >= LATEST_SCHEMA_VERSION) return false;
    await runMigrations(client);
    return true;
  } catch (error) {
    return cannotMigrate('The job queues could not be migrated', error);
  } finally {
    await client.end();
  }
}
