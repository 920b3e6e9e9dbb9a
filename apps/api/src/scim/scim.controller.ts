import {
  All,
  applyDecorators,
  Body,
  Controller,
  Delete,
  Get,
  Header,
  HttpCode,
  Param,
  Patch,
  Post,
  Put,
  Query,
  Res,
  UseFilters,
  UseGuards,
} from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { Response } from 'express';
import { SCIM_LIMITS } from '#libs/auth/logins';
import { Public } from '../access/allow.js';
import { BodyLimit } from '../http/body-reader.js';
import { found } from '../http/problem.js';
import { errorBody, MEDIA_TYPE } from './error-answer.js';
import { GroupsService } from './groups.service.js';
import { resourceTypes, schemas, serviceProviderConfig } from './protocol/discovery.js';
import { listResponse, ScimQuery } from './protocol/query.js';
import type { Resource } from './protocol/values.js';
import { CurrentClient, ScimAccess, type ScimClient } from './scim-access.js';
import { ScimFilter } from './scim.filter.js';
import { UsersService } from './users.service.js';

/** It is public to the members' guard, since `ScimAccess` stands in its place. */
const Scim = (route: MethodDecorator, status = 200): MethodDecorator =>
  applyDecorators(route, Public(), HttpCode(status), Header('content-type', MEDIA_TYPE));

const Asked = (): ParameterDecorator => Query({ schema: ScimQuery });

function oneOrAll(resources: readonly { id: string }[], id?: string): object {
  if (id === undefined) return listResponse(resources);
  return found(
    resources.find((resource) => resource.id === id),
    'resource',
  );
}

/** RFC 7644 describes these routes, so the OpenAPI document leaves them out. */
@Controller('v1/tenants/:slug/scim/v2')
@ApiExcludeController()
@UseGuards(ScimAccess)
@UseFilters(ScimFilter)
export class ScimController {
  constructor(
    private readonly users: UsersService,
    private readonly groups: GroupsService,
  ) {}

  @Scim(Get('Users'))
  listUsers(@CurrentClient() client: ScimClient, @Asked() query: ScimQuery): Promise<Resource> {
    return this.users.list(client, query);
  }

  @Scim(Post('Users'), 201)
  async addUser(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Body() body: unknown,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Resource> {
    const user = await this.users.add(client, query, body);
    response.location(`${client.base}/Users/${String(user.id)}`);
    return user;
  }

  @Scim(Get('Users/:id'))
  getUser(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Param('id') id: string,
  ): Promise<Resource> {
    return this.users.get(client, query, id);
  }

  @Scim(Put('Users/:id'))
  replaceUser(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Param('id') id: string,
    @Body() body: unknown,
  ): Promise<Resource> {
    return this.users.replace(client, query, id, body);
  }

  @Scim(Patch('Users/:id'))
  patchUser(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Param('id') id: string,
    @Body() body: unknown,
  ): Promise<Resource> {
    return this.users.patch(client, query, id, body);
  }

  @Scim(Delete('Users/:id'), 204)
  removeUser(@CurrentClient() client: ScimClient, @Param('id') id: string): Promise<void> {
    return this.users.remove(client, id);
  }

  @Scim(Get('Groups'))
  listGroups(@CurrentClient() client: ScimClient, @Asked() query: ScimQuery): Promise<Resource> {
    return this.groups.list(client, query);
  }

  @Scim(Post('Groups'), 201)
  @BodyLimit(SCIM_LIMITS.groupBodyBytes)
  async addGroup(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Body() body: unknown,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Resource> {
    const group = await this.groups.add(client, query, body);
    response.location(`${client.base}/Groups/${String(group.id)}`);
    return group;
  }

  @Scim(Get('Groups/:id'))
  getGroup(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Param('id') id: string,
  ): Promise<Resource> {
    return this.groups.get(client, query, id);
  }

  @Scim(Put('Groups/:id'))
  @BodyLimit(SCIM_LIMITS.groupBodyBytes)
  replaceGroup(
    @CurrentClient() client: ScimClient,
    @Asked() query: ScimQuery,
    @Param('id') id: string,
    @Body() body: unknown,
  ): Promise<Resource> {
    return this.groups.replace(client, query, id, body);
  }

  /** Without a body, as Entra ID advises: it would have to list every member. */
  @Scim(Patch('Groups/:id'), 204)
  @BodyLimit(SCIM_LIMITS.groupBodyBytes)
  patchGroup(
    @CurrentClient() client: ScimClient,
    @Param('id') id: string,
    @Body() body: unknown,
  ): Promise<void> {
    return this.groups.patch(client, id, body);
  }

  @Scim(Delete('Groups/:id'), 204)
  removeGroup(@CurrentClient() client: ScimClient, @Param('id') id: string): Promise<void> {
    return this.groups.remove(client, id);
  }

  @Scim(Get('ServiceProviderConfig'))
  config(@CurrentClient() { base }: ScimClient): object {
    return serviceProviderConfig(base);
  }

  @Scim(Get('ResourceTypes{/:id}'))
  resourceTypes(@CurrentClient() { base }: ScimClient, @Param('id') id?: string): object {
    return oneOrAll(resourceTypes(base), id);
  }

  @Scim(Get('Schemas{/:id}'))
  schemas(@CurrentClient() { base }: ScimClient, @Param('id') id?: string): object {
    return oneOrAll(schemas(base), id);
  }

  @Scim(All(['Bulk', 'Me', '.search', 'Users/.search', 'Groups/.search']), 501)
  unsupported(): object {
    return errorBody(501, 'Bulk, Me and .search are not supported.');
  }

  @Scim(All('{*rest}'), 404)
  unknown(): object {
    return errorBody(404, 'There is no such route. The resources are /Users and /Groups.');
  }
}
