import { Body, Post, Res } from '@nestjs/common';
import { ApiBody, type ApiBodyOptions } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { LIMITS } from '#libs/platform/config';
import { parseStrict, RawObject } from '#libs/base/json';
import { CurrentActor, type Actor } from '../access/actor.js';
import { Allow, TenantController } from '../access/allow.js';
import { OnlyReads } from '../access/suspension.js';
import { TextBody } from '../http/body-reader.js';
import { Answers } from '../http/openapi.js';
import { invalidRequest } from '../http/problem.js';
import {
  AccessQuery,
  AccessTable,
  Check,
  Checked,
  Explain,
  Explanation,
  RaisedLimit,
  RaiseLimit,
  Replay,
  Replayed,
  Suggest,
  Suggestion,
} from './trials.schemas.js';
import { AccessTableService } from './access-table.service.js';
import { ExplainService } from './explain.service.js';
import { PolicyService } from './policy.service.js';
import { ReplayService } from './replay.service.js';
import { AUTHORS } from './roles.js';
import { SuggestService } from './suggest.service.js';

const EXPLAIN_BODY = {
  schema: z.toJSONSchema(Explain, {
    target: 'openapi-3.0',
    io: 'input',
    unrepresentable: 'any',
  }),
} as ApiBodyOptions;

/** Ways to try a policy, none of which changes anything. */
@TenantController('Policy', 'policy')
export class TrialsController {
  constructor(
    private readonly policies: PolicyService,
    private readonly explanations: ExplainService,
    private readonly tables: AccessTableService,
    private readonly replays: ReplayService,
    private readonly suggestions: SuggestService,
  ) {}

  @Post('check')
  @OnlyReads()
  @Allow(AUTHORS)
  @Answers(200, Checked, "List a draft's faults, warnings and changes, for editors")
  check(
    @CurrentActor() actor: Actor,
    @Body({ schema: Check }) { policy }: Check,
  ): Promise<Checked> {
    return this.policies.check(actor, policy);
  }

  /** It takes text, so that the arguments are judged as written, as the proxy judges them. */
  @Post('explain')
  @OnlyReads()
  @Allow(AUTHORS)
  @TextBody()
  @ApiBody(EXPLAIN_BODY)
  @Answers(200, Explanation, 'Decide a call step by step, without making it')
  explain(@CurrentActor() actor: Actor, @Body() body: string): Promise<Explanation> {
    const text = body.trim() || '{}';
    const { data, error } = Explain.safeParse(parseStrict(text, LIMITS.jsonDepth));
    if (error) throw invalidRequest(error.issues);
    return this.explanations.explain(actor, data, RawObject.of(text).get('arguments'));
  }

  @Post('access')
  @OnlyReads()
  @Allow(AUTHORS)
  @Answers(200, AccessTable, 'List which role may call which tool')
  access(
    @CurrentActor() actor: Actor,
    @Body({ schema: AccessQuery }) body: AccessQuery,
  ): Promise<AccessTable> {
    return this.tables.read(actor, body);
  }

  @Post('replay')
  @OnlyReads()
  @Allow(AUTHORS)
  @Answers(200, Replayed, 'Compare a draft with the policy in force, on recorded calls')
  replay(
    @CurrentActor() actor: Actor,
    @Body({ schema: Replay }) body: Replay,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Replayed> {
    return this.replays.replay({ actor, isGone: () => response.destroyed }, body);
  }

  @Post('raise-limit')
  @OnlyReads()
  @Allow(AUTHORS)
  @Answers(200, RaisedLimit, "Draft the policy with one tool's rate limit raised")
  raiseLimit(
    @CurrentActor() actor: Actor,
    @Body({ schema: RaiseLimit }) body: RaiseLimit,
  ): Promise<RaisedLimit> {
    return this.policies.draftRaisedLimit(actor, body);
  }

  @Post('suggest')
  @OnlyReads()
  @Allow(AUTHORS)
  @Answers(200, Suggestion, 'Narrow the policy to what each role did')
  suggest(
    @CurrentActor() actor: Actor,
    @Body({ schema: Suggest }) body: Suggest,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Suggestion> {
    return this.suggestions.suggest({ actor, isGone: () => response.destroyed }, body);
  }
}
