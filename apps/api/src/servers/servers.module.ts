import { Module, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '#libs/database';
import { CONFIG, LOG } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import { Tunnels } from '#libs/tunnel/routing';
import { Accounts } from '#libs/upstreams/accounts';
import { openTunnels } from '#libs/upstreams/connectors';
import { Dialer, ServerProber } from '#libs/upstreams/servers';
import { ChangesService } from './changes.service.js';
import { CheckService } from './check.service.js';
import { EditService } from './edit.service.js';
import { HomesController } from './homes.controller.js';
import { HomesService } from './homes.service.js';
import { RegistrationService } from './registration.service.js';
import { ServerAuth } from './server-auth.js';
import { ServerViews } from './server-views.js';
import { ServersController } from './servers.controller.js';
import { ServersService } from './servers.service.js';
import { ToolsController } from './tools.controller.js';
import { ToolsService } from './tools.service.js';

@Module({
  controllers: [ServersController, ToolsController, HomesController],
  providers: [
    ServersService,
    RegistrationService,
    EditService,
    ServerAuth,
    ServerViews,
    ToolsService,
    ChangesService,
    CheckService,
    HomesService,
    { provide: Tunnels, inject: [CONFIG, LOG], useFactory: openTunnels },
    {
      provide: Dialer,
      inject: [CONFIG, Database, Tunnels],
      useFactory: (config: Config, database: Database, tunnels: Tunnels) =>
        new Dialer(config, database, tunnels),
    },
    {
      provide: Accounts,
      inject: [Database, CONFIG, Tunnels],
      useFactory: (...parts: ConstructorParameters<typeof Accounts>) => new Accounts(...parts),
    },
    {
      provide: ServerProber,
      inject: [Dialer, Accounts, Database, CONFIG],
      useFactory: (...parts: ConstructorParameters<typeof ServerProber>) =>
        new ServerProber(...parts),
    },
  ],
  exports: [ServersService, Accounts],
})
export class ServersModule implements OnApplicationShutdown {
  constructor(
    private readonly dialer: Dialer,
    private readonly accounts: Accounts,
    private readonly tunnels: Tunnels,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.dialer.close(), this.accounts.close(), this.tunnels.close()]);
  }
}
