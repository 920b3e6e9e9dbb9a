import { applyDecorators, Controller, SetMetadata } from '@nestjs/common';
import { ApiBearerAuth, ApiExtension, ApiParam, ApiTags } from '@nestjs/swagger';
import type { MemberRole } from '#libs/database';

export const ACCESS = Symbol('access');
export type Access = 'public' | 'operator' | readonly MemberRole[];

export const ADMINS: readonly MemberRole[] = ['owner', 'admin'];
export const ADMINS_AND_AUDITORS: readonly MemberRole[] = [...ADMINS, 'auditor'];

export const SlugParam = (): MethodDecorator & ClassDecorator =>
  ApiParam({ name: 'slug', type: String, description: "The tenant's slug" });

export const Allow = (roles: readonly MemberRole[]): MethodDecorator =>
  applyDecorators(
    SetMetadata(ACCESS, roles),
    ApiBearerAuth(),
    ApiExtension('x-roles', roles),
    SlugParam(),
  );

export const Public = (): MethodDecorator => SetMetadata(ACCESS, 'public');

export const OperatorOnly = (): MethodDecorator =>
  applyDecorators(SetMetadata(ACCESS, 'operator'), ApiBearerAuth());

export const TenantController = (tag: string, path = ''): ClassDecorator =>
  applyDecorators(ApiTags(tag), Controller(`v1/tenants/:slug/${path}`));
