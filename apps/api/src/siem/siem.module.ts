import { Module } from '@nestjs/common';
import { SiemController } from './siem.controller.js';
import { SiemService } from './siem.service.js';

@Module({ controllers: [SiemController], providers: [SiemService] })
export class SiemModule {}
