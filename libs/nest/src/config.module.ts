import { Global, Module, type DynamicModule } from '@nestjs/common';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';

export const CONFIG = Symbol('Config');
export const LOG = Symbol('Logger');

/** The config is passed in, since `gatehouse start` adds the embedded database and its master key to the environment's. */
@Global()
@Module({})
export class ConfigModule {
  static forRoot(config: Config, log: Logger): DynamicModule {
    return {
      module: ConfigModule,
      providers: [
        { provide: CONFIG, useValue: config },
        { provide: LOG, useValue: log },
      ],
      exports: [CONFIG, LOG],
    };
  }
}
