import pg from 'pg';
import {
  DataSource,
  DefaultNamingStrategy,
  type DataSourceOptions,
  type QueryRunner,
} from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import {
  cannotConnect,
  dropReadOnlyConnections,
  PooledClient,
  poolOptionsFor,
  PostgresClient,
  probeDatabase,
  type Pooler,
} from '#libs/platform/postgres';
import { migrations } from '../../../migrations/index.js';
import * as entities from './entities/index.js';

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, custom: string | undefined): string {
    return custom ?? property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

// Sequence numbers and counts stay far below 2^53.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export const POOL_OPTIONS: pg.PoolConfig = {
  Client: PostgresClient,
  application_name: 'gatehouse',
  connectionTimeoutMillis: 5000,
  keepAlive: true,
  types,
};

export type PostgresOptions = Extract<DataSourceOptions, { type: 'postgres' }>;

const optionsFor = (url: string, pool: pg.PoolConfig = {}): PostgresOptions => ({
  type: 'postgres',
  url,
  driver: pg,
  // TypeORM passes over the functions that are no entities.
  entities: Object.values(entities).filter((value) => typeof value === 'function'),
  migrations,
  namingStrategy: new SnakeCaseColumns(),
  installExtensions: false,
  extra: { ...POOL_OPTIONS, ...pool },
  // The pool replaces an idle connection that broke; whoever needs one next reports a failure.
  poolErrorHandler: () => undefined,
});

/** For migrations: its queries run as the role in the URL. */
export async function openDataSource(url: string): Promise<DataSource> {
  await probeDatabase(url);
  return new DataSource(optionsFor(url)).initialize().catch(cannotConnect);
}

/**
 * The data source of the apps. A repository, entity manager or query builder taken from it would run as the
 * role in the URL, which row-level security may not bind. So it gives them no connection.
 */
export class TenantDataSource extends DataSource {
  declare readonly options: PostgresOptions;
  private destroying: Promise<void> | undefined;

  private constructor(
    options: PostgresOptions,
    readonly pooler: Pooler,
  ) {
    super({
      ...options,
      extra: { ...(options.extra as pg.PoolConfig), ...poolOptionsFor(pooler) },
    });
  }

  static optionsFor(url: string): PostgresOptions {
    return optionsFor(url, { Client: PooledClient, query_timeout: 60_000 });
  }

  static async open(options: PostgresOptions): Promise<TenantDataSource> {
    const pooler = await probeDatabase(options.url as string);
    const source = await new TenantDataSource(options, pooler).initialize().catch(cannotConnect);
    dropReadOnlyConnections((source.driver as PostgresDriver).master as pg.Pool);
    return source;
  }

  override createQueryRunner(): never {
    throw new Error(
      "This query would run outside row-level security. Use the manager of a tenant's transaction, from TenantStore or Database.forTenant.",
    );
  }

  /** Only for `Database.forTenant`, which confines it before its first query. */
  createUnconfinedRunner(): QueryRunner {
    return super.createQueryRunner();
  }

  /** Both `Database` and NestJS's TypeORM module call it. */
  override destroy(): Promise<void> {
    return (this.destroying ??= super.destroy());
  }
}
