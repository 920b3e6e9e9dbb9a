import { Module } from '@nestjs/common';
import { AuditController } from './audit.controller.js';
import { EventsService } from './events.service.js';
import { VerificationsService } from './verifications.service.js';

@Module({ controllers: [AuditController], providers: [EventsService, VerificationsService] })
export class AuditModule {}
