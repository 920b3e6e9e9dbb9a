import { Module } from '@nestjs/common';
import { AccessTableService } from './access-table.service.js';
import { CallerState } from './caller-state.js';
import { ExplainService } from './explain.service.js';
import { CallHistory } from './call-history.js';
import { PolicyController } from './policy.controller.js';
import { PolicyService } from './policy.service.js';
import { ReplayService } from './replay.service.js';
import { SuggestService } from './suggest.service.js';
import { TrialsController } from './trials.controller.js';

@Module({
  controllers: [PolicyController, TrialsController],
  providers: [
    PolicyService,
    ExplainService,
    CallerState,
    AccessTableService,
    CallHistory,
    ReplayService,
    SuggestService,
  ],
})
export class PolicyModule {}
