import { Module } from '@nestjs/common';
import { IssuersController } from './issuers.controller.js';
import { IssuersService } from './issuers.service.js';
import { KeySources } from './key-sources.js';

@Module({ controllers: [IssuersController], providers: [IssuersService, KeySources] })
export class IssuersModule {}
