import { Module, StandardSchemaValidationPipe, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { ConfigModule, DatabaseModule, QueueModule, StateModule, StorageModule } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { AccessModule } from './access/access.module.js';
import { AccountsModule } from './accounts/accounts.module.js';
import { AgentsModule } from './agents/agents.module.js';
import { ApiKeysModule } from './api-keys/api-keys.module.js';
import { ApprovalsModule } from './approvals/approvals.module.js';
import { AuditModule } from './audit/audit.module.js';
import { ConnectorsModule } from './connectors/connectors.module.js';
import { FlowsModule } from './flows/flows.module.js';
import { HealthModule } from './health/health.module.js';
import { BodyReader } from './http/body-reader.js';
import { ProblemFilter } from './http/problem.filter.js';
import { invalidRequest } from './http/problem.js';
import { IssuersModule } from './issuers/issuers.module.js';
import { KeysModule } from './keys/keys.module.js';
import { LoginModule } from './login/login.module.js';
import { MembersModule } from './members/members.module.js';
import { OauthModule } from './oauth/oauth.module.js';
import { OperatorModule } from './operator/operator.module.js';
import { OverviewModule } from './overview/overview.module.js';
import { PeopleModule } from './people/people.module.js';
import { PolicyModule } from './policy/policy.module.js';
import { ProvisioningModule } from './provisioning/provisioning.module.js';
import { ReportsModule } from './reports/reports.module.js';
import { RetentionModule } from './retention/retention.module.js';
import { SchedulesModule } from './schedules/schedules.module.js';
import { ScimModule } from './scim/scim.module.js';
import { ServersModule } from './servers/servers.module.js';
import { SiemModule } from './siem/siem.module.js';
import { StoreModule } from './store/store.module.js';
import { TenantsModule } from './tenants/tenants.module.js';
import { ToolsetsModule } from './toolsets/toolsets.module.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';

@Module({
  imports: [
    // Global modules shut down in reverse order, so the database is closed last.
    DatabaseModule,
    QueueModule,
    StateModule,
    StorageModule,
    StoreModule,
    AccessModule,
    // This is the order of the routes, and of the OpenAPI document.
    HealthModule,
    TenantsModule,
    OperatorModule,
    MembersModule,
    AgentsModule,
    ApiKeysModule,
    ServersModule,
    ConnectorsModule,
    ToolsetsModule,
    AccountsModule,
    PolicyModule,
    ApprovalsModule,
    AuditModule,
    OverviewModule,
    ReportsModule,
    FlowsModule,
    IssuersModule,
    LoginModule,
    OauthModule,
    PeopleModule,
    ProvisioningModule,
    ScimModule,
    RetentionModule,
    KeysModule,
    WebhooksModule,
    SiemModule,
    SchedulesModule,
  ],
  providers: [
    { provide: APP_INTERCEPTOR, useClass: BodyReader },
    {
      provide: APP_PIPE,
      useValue: new StandardSchemaValidationPipe({ exceptionFactory: invalidRequest }),
    },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static forRoot(config: Config, log: Logger): DynamicModule {
    return { module: AppModule, imports: [ConfigModule.forRoot(config, log)] };
  }
}
