import { Global, Module } from '@nestjs/common';
import { openStorage } from '#libs/platform/storage';
import { CONFIG } from './config.module.js';

export const STORAGE = Symbol('Storage');

@Global()
@Module({
  providers: [{ provide: STORAGE, inject: [CONFIG], useFactory: openStorage }],
  exports: [STORAGE],
})
export class StorageModule {}
