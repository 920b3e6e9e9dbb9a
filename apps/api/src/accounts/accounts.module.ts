import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ServersModule } from '../servers/servers.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { AccountsController } from './accounts.controller.js';
import { AccountsService } from './accounts.service.js';
import { OwnAccountsController } from './own-accounts.controller.js';
import { OwnAccountsService } from './own-accounts.service.js';

@Module({
  imports: [AccessModule, ServersModule, SessionsModule],
  controllers: [AccountsController, OwnAccountsController],
  providers: [AccountsService, OwnAccountsService],
})
export class AccountsModule {}
