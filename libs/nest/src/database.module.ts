import { Global, Module, type OnApplicationShutdown } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { Database, TenantDataSource, type PostgresOptions } from '#libs/database';
import { checkMasterKey } from '#libs/keyring';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { CONFIG, LOG } from './config.module.js';

@Global()
@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      inject: [CONFIG],
      useFactory: ({ databaseUrl }: Config) => ({
        ...TenantDataSource.optionsFor(databaseUrl),
        // A wrong DATABASE_URL is reported at once. Restarting is the supervisor's job.
        toRetry: () => false,
      }),
      dataSourceFactory: (options) => TenantDataSource.open(options as PostgresOptions),
    }),
  ],
  providers: [
    {
      provide: Database,
      inject: [DataSource, CONFIG, LOG],
      async useFactory(source: TenantDataSource, config: Config, log: Logger) {
        const database = await Database.on(source, log);
        await checkMasterKey(database, config.masterKey);
        return database;
      },
    },
  ],
  exports: [Database],
})
export class DatabaseModule implements OnApplicationShutdown {
  constructor(private readonly database: Database) {}

  onApplicationShutdown(): Promise<void> {
    return this.database.close();
  }
}
