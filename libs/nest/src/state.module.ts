import { Global, Inject, Module, type OnApplicationShutdown } from '@nestjs/common';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { openState, type SharedState } from '#libs/platform/state';
import { CONFIG, LOG } from './config.module.js';

export const STATE = Symbol('SharedState');

@Global()
@Module({
  providers: [
    {
      provide: STATE,
      inject: [CONFIG, LOG],
      useFactory: (config: Config, log: Logger) => openState(config.redisUrl, log),
    },
  ],
  exports: [STATE],
})
export class StateModule implements OnApplicationShutdown {
  constructor(@Inject(STATE) private readonly state: SharedState) {}

  onApplicationShutdown(): void {
    this.state.close();
  }
}
