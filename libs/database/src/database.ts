import pg from 'pg';
import type { EntityManager } from 'typeorm';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { POOL_OPTIONS, TenantDataSource } from './data-source.js';
import { DatabaseUnavailable, DISK_FULL, isOutage } from './errors.js';
import { checkSchemaVersion } from './migrate.js';
import {
  dropReadOnlyConnections,
  PooledClient,
  poolOptionsFor,
  type Pooler,
} from '#libs/platform/postgres';

export interface TenantTransaction {
  readonly tenantId: string;
  readonly manager: EntityManager;
}

type Isolation = 'READ COMMITTED' | 'REPEATABLE READ';

/** Whatever the server's default, a spent approval or a revoked key must outlast a crash. */
const DURABLE_COMMIT = `SELECT set_config('synchronous_commit', 'on', true)
  WHERE current_setting('synchronous_commit') = 'off'; COMMIT`;

/** It changes nothing, but a read-only database refuses it. */
const READ_ONLY_PROBE = 'UPDATE installation SET id = id WHERE false';

/**
 * Spills some 140 kB to a temporary file, which needs no privilege and leaves nothing to vacuum. Writing a row
 * would prove less: on a full disk that succeeds for as long as its page has room.
 */
export const DISK_PROBE = `SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 10000)`;

/** Anyone may ask whether an app is ready, so what is known of the disk is trusted for this long. */
const DISK_PROBE_EVERY_MS = 2000;

export class Database {
  private closing: Promise<unknown> | undefined;
  private probing: Promise<DatabaseUnavailable | undefined> | undefined;
  private disk: { readonly at: number; readonly full?: DatabaseUnavailable } = { at: -Infinity };

  private constructor(
    private readonly source: TenantDataSource,
    /** Apart from the transactions' pool, so that a busy one cannot hold up the group commit. */
    private readonly statements: pg.Pool,
    private readonly logError?: (error: unknown) => void,
  ) {}

  static async connect(url: string, log?: Logger): Promise<Database> {
    return Database.on(await TenantDataSource.open(TenantDataSource.optionsFor(url)), log);
  }

  /** Refuses a schema that is not this release's. */
  static async on(source: TenantDataSource, log?: Logger): Promise<Database> {
    const statements = new pg.Pool({
      ...POOL_OPTIONS,
      ...poolOptionsFor(source.pooler),
      Client: PooledClient,
      connectionString: source.options.url,
      max: 4,
      query_timeout: 5000,
    });
    dropReadOnlyConnections(statements).on('error', () => undefined);
    const logError = log && throttledLogger(log, 'the database cannot be used');
    const database = new Database(source, statements, logError);
    await checkSchemaVersion(statements).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    return database;
  }

  get pooler(): Pooler {
    return this.source.pooler;
  }

  /**
   * Runs `work` as a role that row-level security confines to one tenant. The embedded database
   * has a single backend: never wait for the network or another transaction inside one.
   */
  async forTenant<T>(
    tenantId: string,
    work: (tx: TenantTransaction) => Promise<T>,
    isolation: Isolation = 'READ COMMITTED',
  ): Promise<T> {
    const runner = this.source.createUnconfinedRunner();
    const client = (await runner.connect().catch((error: unknown) => {
      throw this.unavailable(error);
    })) as pg.PoolClient;
    try {
      await runner.query(
        `BEGIN ISOLATION LEVEL ${isolation}; SET LOCAL ROLE gatehouse_app;
         SET LOCAL gatehouse.tenant = ${pg.escapeLiteral(tenantId)}`,
      );
      const result = await work({ tenantId, manager: runner.manager });
      await runner.query(DURABLE_COMMIT);
      return result;
    } catch (error) {
      // A connection that cannot roll back must not serve anyone else.
      const broken =
        isOutage(error) ||
        !(await runner.query('ROLLBACK').then(
          () => true,
          () => false,
        ));
      if (!broken) throw error;
      (client as unknown as pg.Client).end().catch(() => undefined);
      throw this.unavailable(error);
    } finally {
      await runner.release();
    }
  }

  /** One statement outside any tenant: for the few functions that the migrations open to the apps. */
  async acrossTenants<Row extends pg.QueryResultRow>(
    sql: string,
    values?: unknown[],
  ): Promise<Row[]> {
    try {
      return (await this.statements.query<Row>(sql, values)).rows;
    } catch (error) {
      throw this.unavailable(error);
    }
  }

  /** Why the database would not take a write, if it would not. All who ask meanwhile share one probe. */
  fault(): Promise<DatabaseUnavailable | undefined> {
    return (this.probing ??= this.probe()
      .catch((error: unknown) => error as DatabaseUnavailable)
      .finally(() => (this.probing = undefined)));
  }

  /** As `fault`, but it asks the database only once a write has found the disk full. */
  async knownFault(): Promise<DatabaseUnavailable | undefined> {
    return this.disk.full && this.fault();
  }

  async isReachable(): Promise<boolean> {
    return !(await this.fault());
  }

  async close(): Promise<void> {
    await (this.closing ??= Promise.all([this.source.destroy(), this.statements.end()]));
  }

  private async probe(): Promise<DatabaseUnavailable | undefined> {
    const at = performance.now();
    const isDue = at - this.disk.at >= DISK_PROBE_EVERY_MS;
    await this.acrossTenants(isDue ? `${READ_ONLY_PROBE}; ${DISK_PROBE}` : READ_ONLY_PROBE);
    if (isDue && this.disk.at < at) this.disk = { at };
    return this.disk.full;
  }

  private unavailable(cause: unknown): DatabaseUnavailable {
    const error = new DatabaseUnavailable(cause);
    if (error.reason === DISK_FULL) this.disk = { at: performance.now(), full: error };
    this.logError?.(error);
    return error;
  }
}
