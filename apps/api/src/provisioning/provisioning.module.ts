import { Module } from '@nestjs/common';
import { ProvisioningController } from './provisioning.controller.js';
import { ProvisioningService } from './provisioning.service.js';

@Module({ controllers: [ProvisioningController], providers: [ProvisioningService] })
export class ProvisioningModule {}
