import { Module } from '@nestjs/common';
import { DueWorkRepository } from './due-work.repository.js';
import { Sweep } from './sweep.js';

@Module({ providers: [Sweep, DueWorkRepository] })
export class SweepModule {}
