import { Body, Controller, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { OperatorOnly } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, type Page } from '../http/paging.js';
import { TenantView } from '../tenants/tenants.schemas.js';
import { Resume, SetQuotas, Suspend, TenantQuery, TenantUsage } from './operator.schemas.js';
import { OperatorService } from './operator.service.js';

@ApiTags('Operator')
@Controller('v1/operator/tenants')
export class OperatorController {
  constructor(private readonly tenants: OperatorService) {}

  @Get()
  @OperatorOnly()
  @Answers(200, pageOf(TenantView), "List every tenant by slug; needs the operator's token")
  list(@Query({ schema: TenantQuery }) query: TenantQuery): Promise<Page<TenantView>> {
    return this.tenants.list(query);
  }

  @Get(':tenant')
  @OperatorOnly()
  @Answers(200, TenantUsage, 'Read a tenant by its slug, with its usage')
  get(@Param('tenant') slug: string): Promise<TenantUsage> {
    return this.tenants.get(slug);
  }

  @Post(':tenant/suspend')
  @OperatorOnly()
  @Answers(200, TenantUsage, "Refuse a tenant's calls and changes, and end the calls that run")
  suspend(
    @Param('tenant') slug: string,
    @Body({ schema: Suspend }) body: Suspend,
  ): Promise<TenantUsage> {
    return this.tenants.suspend(slug, body);
  }

  @Post(':tenant/resume')
  @OperatorOnly()
  @Answers(200, TenantUsage, 'End a suspension')
  resume(
    @Param('tenant') slug: string,
    @Body({ schema: Resume }) body: Resume,
  ): Promise<TenantUsage> {
    return this.tenants.resume(slug, body);
  }

  @Patch(':tenant/quotas')
  @OperatorOnly()
  @Answers(200, TenantUsage, 'Set the quotas that are named; null restores the default')
  setQuotas(
    @Param('tenant') slug: string,
    @Body({ schema: SetQuotas }) body: SetQuotas,
  ): Promise<TenantUsage> {
    return this.tenants.setQuotas(slug, body);
  }
}
