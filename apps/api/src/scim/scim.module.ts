import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ServersModule } from '../servers/servers.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { GroupsService } from './groups.service.js';
import { ScimAccess } from './scim-access.js';
import { ScimController } from './scim.controller.js';
import { UsersService } from './users.service.js';

/** What the identity provider calls. Members manage it through `ProvisioningModule`. */
@Module({
  imports: [AccessModule, ServersModule, SessionsModule],
  controllers: [ScimController],
  providers: [ScimAccess, UsersService, GroupsService],
})
export class ScimModule {}
