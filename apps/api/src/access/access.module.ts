import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { SessionsModule } from '../sessions/sessions.module.js';
import { AccessGuard } from './access.guard.js';
import { CookieAuthenticator } from './cookie-authenticator.js';
import { KeyHolders } from './key-holders.js';
import { MemberTokenGuard } from './member-token.guard.js';
import { MemberTokenStrategy } from './member-token.strategy.js';
import { RefusalLog } from './refusal-log.js';

@Module({
  imports: [SessionsModule],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    RefusalLog,
    KeyHolders,
    CookieAuthenticator,
    MemberTokenStrategy,
    MemberTokenGuard,
  ],
  exports: [RefusalLog, KeyHolders, CookieAuthenticator],
})
export class AccessModule {}
