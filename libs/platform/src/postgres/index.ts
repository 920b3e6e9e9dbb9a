import type pg from 'pg';
import { PostgresClient } from './client.js';

export { PostgresClient };
export { poolOptionsFor, probeDatabase, type Pooler } from './pooler.js';
export { cannotConnect, cannotMigrate } from './remedy.js';

const READ_ONLY_SETTINGS = ['default_transaction_read_only', 'in_hot_standby'];

/** PostgreSQL announces these settings by itself, so knowing them costs no query. */
export class PooledClient extends PostgresClient {
  private readonly settings = new Map<string, string>();

  constructor(config?: pg.ClientConfig) {
    super(config);
    this.connection.on('parameterStatus', (status: Record<string, string>) =>
      this.settings.set(String(status.parameterName), String(status.parameterValue)),
    );
  }

  get isReadOnly(): boolean {
    return READ_ONLY_SETTINGS.some((name) => this.settings.get(name) === 'on');
  }
}

/**
 * A connection stays read-only after the database has stopped being so, or its name has moved to a new primary.
 * So a pool of `PooledClient`s uses such a one once.
 */
export function dropReadOnlyConnections(pool: pg.Pool): pg.Pool {
  return pool.on('release', (_, client) => {
    if (client instanceof PooledClient && client.isReadOnly) client.end().catch(() => undefined);
  });
}
