import { Global, Module } from '@nestjs/common';
import { TenantStore } from './tenant-store.js';

@Global()
@Module({ providers: [TenantStore], exports: [TenantStore] })
export class StoreModule {}
