import pg from 'pg';
import { MigrationExecutor, type EntityManager } from 'typeorm';
import { StartupError } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import {
  cannotConnect,
  cannotMigrate,
  PostgresClient,
  probeDatabase,
} from '#libs/platform/postgres';
import { migrations } from '../../../migrations/index.js';
import { requireCompleteRestore } from './app-rights.js';
import { openDataSource, POOL_OPTIONS } from './data-source.js';
import type { Installation } from './entities/tenant.js';
import { missingBackupGrants, revokeForeignRights, type Query } from './privileges.js';

const MIGRATION_LOCK = 0x47617465;
export const MIGRATION_NAMES = migrations.map((migration) => migration.name);

const isMissingTable = (error: unknown): boolean =>
  error instanceof pg.DatabaseError && error.code === '42P01';

function refuseNewerSchema(applied: readonly string[]): void {
  if (applied.some((name) => !MIGRATION_NAMES.includes(name))) {
    throw new StartupError('The database was migrated by a newer Gatehouse. Upgrade this one.');
  }
}

const queryOf =
  (manager: EntityManager): Query =>
  (sql, values) =>
    manager.query(sql, values);

const queryOn =
  (client: pg.Pool | pg.Client): Query =>
  async <Row extends pg.QueryResultRow>(sql: string, values?: unknown[]) =>
    (await client.query<Row>(sql, values).catch(cannotRead)).rows;

function cannotRead(error: unknown): never {
  throw new StartupError(`Cannot read the database at DATABASE_URL: ${describeError(error)}`);
}

/**
 * Applies what is missing in one transaction, which also revokes other roles' rights: `onRevoked` hears whose.
 * Several processes may call it at once.
 */
export async function migrate(url: string, onRevoked?: (roles: string[]) => void): Promise<number> {
  const source = await openDataSource(url);
  const exclusively = <T>(
    summary: string,
    work: (manager: EntityManager) => Promise<T>,
  ): Promise<T> =>
    source
      .transaction(async (manager) => {
        await manager.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
        await manager.query('SET LOCAL search_path = public; SET LOCAL jit = off');
        return work(manager);
      })
      .catch((error: unknown) => {
        if (error instanceof StartupError) throw error;
        return cannotMigrate(summary, error);
      });
  try {
    const { applied, revoked, grants } = await exclusively(
      'The database could not be migrated, and is unchanged',
      async (manager) => {
        await requireCompleteRestore(queryOf(manager));
        const executor = new MigrationExecutor(source, manager.queryRunner);
        refuseNewerSchema((await executor.getExecutedMigrations()).map(({ name }) => name));
        return {
          applied: (await executor.executePendingMigrations()).length,
          revoked: await revokeForeignRights(queryOf(manager)),
          grants: await missingBackupGrants(queryOf(manager)),
        };
      },
    );
    onRevoked?.(revoked);
    // A policy locks its table. One at a time, they cannot deadlock with a running Gatehouse.
    for (const sql of grants)
      await exclusively('gatehouse_backup could not be given its rights', (manager) =>
        manager.query(sql),
      );
    return applied;
  } finally {
    await source.destroy();
  }
}

/** Refuses a schema that is older or newer than this release's, or half restored. */
export async function checkSchemaVersion(pool: pg.Pool): Promise<void> {
  await requireCompleteRestore(queryOn(pool));
  const applied = await pool.query<{ name: string }>('SELECT name FROM migrations').then(
    ({ rows }) => rows.map((row) => row.name),
    (error: unknown): string[] => (isMissingTable(error) ? [] : cannotRead(error)),
  );
  refuseNewerSchema(applied);
  if (MIGRATION_NAMES.some((name) => !applied.includes(name))) {
    throw new StartupError('The database schema is not up to date. Run "gatehouse migrate" first.');
  }
}

/** What a database says of its master key, whichever release migrated it. It only reads. */
export async function installationAt(url: string): Promise<Installation | undefined> {
  type Row = { id: number; master_key_check: Buffer; previous_key_check?: Buffer | null };
  await probeDatabase(url);
  const client = new PostgresClient({ ...POOL_OPTIONS, connectionString: url });
  await client.connect().catch(cannotConnect);
  try {
    const [row] = (await client.query<Row>('SELECT * FROM public.installation')).rows;
    if (!row) return undefined;
    const { id, master_key_check: masterKeyCheck, previous_key_check: previous } = row;
    return { id, masterKeyCheck, previousKeyCheck: previous ?? null };
  } catch (error) {
    if (isMissingTable(error)) return undefined;
    // A user that is not the owner reads it through gatehouse_app.
    if (error instanceof pg.DatabaseError) await requireCompleteRestore(queryOn(client));
    return cannotRead(error);
  } finally {
    await client.end();
  }
}

/** The statements that would make the migrated schema match the entities: none, if all is well. */
export async function schemaDrift(url: string): Promise<string[]> {
  const source = await openDataSource(url);
  try {
    const { upQueries } = await source.driver.createSchemaBuilder().log();
    return upQueries.map(({ query }) => query);
  } finally {
    await source.destroy();
  }
}
