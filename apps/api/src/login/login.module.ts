import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { LoginController } from './login.controller.js';
import { ProviderController } from './provider.controller.js';
import { ProviderService } from './provider.service.js';
import { SessionController } from './session.controller.js';
import { VisitController } from './visit.controller.js';

@Module({
  imports: [AccessModule, SessionsModule],
  controllers: [ProviderController, LoginController, SessionController, VisitController],
  providers: [ProviderService],
})
export class LoginModule {}
