import { Body, Get, Headers, Param, Post, Put, Query, Res } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiHeader } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import type { JsonObject } from '#libs/base/json';
import { policyJsonSchema } from '#libs/policy';
import { CurrentActor, type Actor } from '../access/actor.js';
import { Allow, TenantController } from '../access/allow.js';
import { TextBody } from '../http/body-reader.js';
import { Answers } from '../http/openapi.js';
import { ByNumber, pageOf, type Page } from '../http/paging.js';
import {
  DiffOptions,
  DiffView,
  PolicyView,
  Rollback,
  SavedPolicy,
  SaveOptions,
  VersionView,
} from './policy.schemas.js';
import { PolicyService } from './policy.service.js';
import { AUTHORS, READERS } from './roles.js';

const IF_MATCH = {
  name: 'if-match',
  required: false,
  description: 'The version that this one replaces',
};

function tagged<T extends { version: number }>(response: Response, body: T): T {
  response.setHeader('etag', `"${body.version}"`);
  return body;
}

@TenantController('Policy', 'policy')
export class PolicyController {
  constructor(private readonly policies: PolicyService) {}

  @Get()
  @Allow(READERS)
  @Answers(200, PolicyView, 'Read the policy in force')
  async get(
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) response: Response,
  ): Promise<PolicyView> {
    return tagged(response, await this.policies.current(actor));
  }

  @Get('schema')
  @Allow(READERS)
  @Answers(200, z.looseObject({}), 'Read the JSON Schema of a policy, for editors')
  getSchema(): JsonObject {
    return policyJsonSchema();
  }

  @Get('versions')
  @Allow(READERS)
  @Answers(200, pageOf(VersionView), 'List the versions, newest first')
  listVersions(
    @CurrentActor() actor: Actor,
    @Query({ schema: ByNumber }) query: ByNumber,
  ): Promise<Page<VersionView>> {
    return this.policies.versions(actor, query);
  }

  @Get('versions/:version')
  @Allow(READERS)
  @Answers(200, PolicyView, 'Read an earlier version')
  getVersion(@CurrentActor() actor: Actor, @Param('version') version: string): Promise<PolicyView> {
    return this.policies.version(actor, version);
  }

  @Get('versions/:version/diff')
  @Allow(READERS)
  @Answers(200, DiffView, 'Compare a version with another')
  getDiff(
    @CurrentActor() actor: Actor,
    @Param('version') version: string,
    @Query({ schema: DiffOptions }) { from }: DiffOptions,
  ): Promise<DiffView> {
    return this.policies.diff(actor, version, from);
  }

  @Post('rollback')
  @Allow(AUTHORS)
  @ApiHeader(IF_MATCH)
  @Answers(200, SavedPolicy, 'Save an earlier version as a new one')
  async rollBack(
    @CurrentActor() actor: Actor,
    @Body({ schema: Rollback }) { version }: Rollback,
    @Query({ schema: SaveOptions }) options: SaveOptions,
    @Headers('if-match') ifMatch: string | undefined,
    @Res({ passthrough: true }) response: Response,
  ): Promise<SavedPolicy> {
    return tagged(response, await this.policies.rollBack(actor, version, { ...options, ifMatch }));
  }

  @Put()
  @Allow(AUTHORS)
  @TextBody()
  @ApiConsumes('application/yaml', 'application/json')
  @ApiBody({ schema: { type: 'object' }, description: 'The policy document' })
  @ApiHeader(IF_MATCH)
  @Answers(200, SavedPolicy, 'Save a new version of the policy')
  async save(
    @CurrentActor() actor: Actor,
    @Body() source: string,
    @Query({ schema: SaveOptions }) options: SaveOptions,
    @Headers('if-match') ifMatch: string | undefined,
    @Res({ passthrough: true }) response: Response,
  ): Promise<SavedPolicy> {
    return tagged(response, await this.policies.save(actor, source, { ...options, ifMatch }));
  }
}
