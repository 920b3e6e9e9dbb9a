import { Module } from '@nestjs/common';
import { BrowserSessions } from './browser-sessions.js';
import { TenantLookup } from './tenant-lookup.js';
import { Throttle } from './throttle.js';

@Module({
  providers: [TenantLookup, BrowserSessions, Throttle],
  exports: [TenantLookup, BrowserSessions, Throttle],
})
export class SessionsModule {}
