import {
  assertSchemaCompatibility,
  createPostgresBackend,
  LATEST_SCHEMA_VERSION,
  runMigrations,
  setDefaultBackendFactory,
  type QueueOptions,
} from 'bullmq';
import pg from 'pg';
import { StartupError, type Config } from '#libs/platform/config';
import { dropReadOnlyConnections, PooledClient } from '#libs/platform/postgres';
import { describeError } from '#libs/platform/log';
import { isDemoted } from '#libs/platform/state';

export interface QueueBackend {
  readonly options: QueueOptions;
  /** For after the queues and workers that use it have closed. */
  close(): Promise<void>;
}

/**
 * Jobs live in Redis where there is one, and otherwise in the database. There all that use these
 * options share one pool, of which each of the `workers` keeps a connection to listen on.
 */
export function openBackend({ databaseUrl, redisUrl }: Config, workers = 0): QueueBackend {
  setDefaultBackendFactory(redisUrl ? undefined : createPostgresBackend);
  // A job only wakes a worker: its outcome is in the database, and a sweep retries a failure.
  const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
  if (redisUrl) {
    // BullMQ's own back-off would leave jobs waiting up to 20 s after Redis has returned.
    const connection = { url: redisUrl, retryStrategy: () => 500, reconnectOnError: isDemoted };
    const options = { connection, prefix: 'gatehouse:jobs', defaultJobOptions };
    return { options, close: () => Promise.resolve() };
  }
  const pool = new pg.Pool({
    Client: PooledClient,
    connectionString: databaseUrl,
    application_name: 'gatehouse jobs',
    // BullMQ sets this only on the pools that it makes itself.
    options: '-c search_path="bullmq"',
    max: workers > 0 ? workers + 4 : 2,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // Each queue and each worker listens for its errors.
  dropReadOnlyConnections(pool).setMaxListeners(0);
  return { options: { connection: pool, defaultJobOptions }, close: () => pool.end() };
}

export async function migrateQueues(databaseUrl: string): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    // `runMigrations` writes even when it has nothing to do, which a read-only database refuses.
    const version = await assertSchemaCompatibility(client).catch(() => 0);
    if (version < LATEST_SCHEMA_VERSION) await runMigrations(client);
  } catch (error) {
    throw new StartupError(`The job queues could not be migrated: ${describeError(error)}`);
  } finally {
    await client.end();
  }
}
