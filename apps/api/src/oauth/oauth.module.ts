import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { ConsentController } from './consent.controller.js';
import { OauthServers } from './oauth-servers.js';

@Module({
  imports: [AccessModule, SessionsModule],
  controllers: [ConsentController],
  providers: [OauthServers],
})
export class OauthModule {}
