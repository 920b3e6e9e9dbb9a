import { Module } from '@nestjs/common';
import { ClockWatch } from './clock-watch.js';

@Module({ providers: [ClockWatch] })
export class ClockModule {}
