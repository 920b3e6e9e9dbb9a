import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { IdentityController } from './identity.controller.js';
import { TenantsController } from './tenants.controller.js';
import { TenantsService } from './tenants.service.js';

@Module({
  imports: [AccessModule],
  controllers: [IdentityController, TenantsController],
  providers: [TenantsService],
})
export class TenantsModule {}
