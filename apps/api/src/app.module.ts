import {
  Module,
  StandardSchemaValidationPipe,
  type DynamicModule,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { Accounts } from '#libs/upstreams/accounts';
import type { Config } from '#libs/platform/config';
import { Database } from '#libs/database';
import type { Logger } from '#libs/platform/log';
import { JobQueue } from '#libs/platform/queue';
import { Connector, Surveyor } from '#libs/upstreams/servers';
import { openState } from '#libs/platform/state';
import { openStorage } from '#libs/platform/storage';
import { AccessGuard } from './access/access.guard.js';
import { KeyHolders } from './access/key-holders.js';
import { MemberTokenGuard } from './access/member-token.guard.js';
import { MemberTokenStrategy } from './access/member-token.strategy.js';
import { RefusalLog } from './access/refusal-log.js';
import { Visitors } from './access/cookie-authenticator.js';
import { AccountsController } from './accounts/accounts.controller.js';
import { AccountsService } from './accounts/accounts.service.js';
import { OwnAccountsController } from './accounts/own-accounts.controller.js';
import { OwnAccountsService } from './accounts/own-accounts.service.js';
import { AgentsController } from './agents/agents.controller.js';
import { AgentsService } from './agents/agents.service.js';
import { ApiKeysController } from './api-keys/api-keys.controller.js';
import { ApiKeysService } from './api-keys/api-keys.service.js';
import { ApprovalsController } from './approvals/approvals.controller.js';
import { ApprovalsService } from './approvals/approvals.service.js';
import { AuditController } from './audit/audit.controller.js';
import { EventsService } from './audit/events.service.js';
import { VerificationsService } from './audit/verifications.service.js';
import { FlowsController } from './flows/flows.controller.js';
import { FlowsService } from './flows/flows.service.js';
import { HealthController } from './health/health.controller.js';
import { BodyReader } from './http/body-reader.js';
import { invalidRequest } from './http/problem.js';
import { ProblemFilter } from './http/problem.filter.js';
import { IssuersController } from './issuers/issuers.controller.js';
import { IssuersService } from './issuers/issuers.service.js';
import { KeySources } from './issuers/key-sources.js';
import { KeysController } from './keys/keys.controller.js';
import { KeysService } from './keys/keys.service.js';
import { BrowserSessions } from './sessions/browser-sessions.js';
import { LoginController } from './login/login.controller.js';
import { ProviderController } from './login/provider.controller.js';
import { ProviderService } from './login/provider.service.js';
import { SessionController } from './login/session.controller.js';
import { Sites } from './sessions/tenant-lookup.js';
import { Throttle } from './sessions/throttle.js';
import { VisitController } from './login/visit.controller.js';
import { MembersController } from './members/members.controller.js';
import { MembersService } from './members/members.service.js';
import { ConsentController } from './oauth/consent.controller.js';
import { OauthServers } from './oauth/oauth-servers.js';
import { OperatorController } from './operator/operator.controller.js';
import { OperatorService } from './operator/operator.service.js';
import { OverviewController } from './overview/overview.controller.js';
import { OverviewService } from './overview/overview.service.js';
import { PeopleController } from './people/people.controller.js';
import { PeopleService } from './people/people.service.js';
import { AccessTableService } from './policy/access-table.service.js';
import { ExplainService } from './policy/explain.service.js';
import { History } from './policy/history.js';
import { PolicyController } from './policy/policy.controller.js';
import { PolicyService } from './policy/policy.service.js';
import { ReplayService } from './policy/replay.service.js';
import { SuggestService } from './policy/suggest.service.js';
import { TrialsController } from './policy/trials.controller.js';
import { ReportsController } from './reports/reports.controller.js';
import { ReportsService } from './reports/reports.service.js';
import { RetentionController } from './retention/retention.controller.js';
import { RetentionService } from './retention/retention.service.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { SchedulesService } from './schedules/schedules.service.js';
import { ServersController } from './servers/servers.controller.js';
import { ServersService } from './servers/servers.service.js';
import { ChangesService } from './servers/changes.service.js';
import { ServerAuth } from './servers/server-auth.js';
import { ServerViews } from './servers/server-views.js';
import { ToolsController } from './servers/tools.controller.js';
import { ToolsService } from './servers/tools.service.js';
import { SiemController } from './siem/siem.controller.js';
import { SiemService } from './siem/siem.service.js';
import { TenantStore } from './store/tenant-store.js';
import { IdentityController } from './tenants/identity.controller.js';
import { TenantsController } from './tenants/tenants.controller.js';
import { TenantsService } from './tenants/tenants.service.js';
import { CONFIG, LOG, STATE, STORAGE } from './tokens.js';
import { DeliveriesService } from './webhooks/deliveries.service.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';
import { WebhooksService } from './webhooks/webhooks.service.js';

@Module({
  controllers: [
    HealthController,
    IdentityController,
    TenantsController,
    OperatorController,
    MembersController,
    AgentsController,
    ApiKeysController,
    ServersController,
    ToolsController,
    AccountsController,
    OwnAccountsController,
    PolicyController,
    TrialsController,
    ApprovalsController,
    AuditController,
    OverviewController,
    ReportsController,
    FlowsController,
    IssuersController,
    ProviderController,
    LoginController,
    SessionController,
    VisitController,
    ConsentController,
    PeopleController,
    RetentionController,
    KeysController,
    WebhooksController,
    SiemController,
    SchedulesController,
  ],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useClass: BodyReader },
    {
      provide: APP_PIPE,
      useValue: new StandardSchemaValidationPipe({ exceptionFactory: invalidRequest }),
    },
    { provide: APP_FILTER, useClass: ProblemFilter },
    TenantStore,
    RefusalLog,
    KeyHolders,
    Visitors,
    TenantsService,
    OperatorService,
    MembersService,
    AgentsService,
    ApiKeysService,
    ServersService,
    ServerAuth,
    ServerViews,
    ToolsService,
    ChangesService,
    AccountsService,
    OwnAccountsService,
    PolicyService,
    ExplainService,
    AccessTableService,
    History,
    ReplayService,
    SuggestService,
    ApprovalsService,
    EventsService,
    VerificationsService,
    OverviewService,
    ReportsService,
    FlowsService,
    IssuersService,
    KeySources,
    MemberTokenStrategy,
    MemberTokenGuard,
    Sites,
    BrowserSessions,
    Throttle,
    ProviderService,
    OauthServers,
    PeopleService,
    RetentionService,
    KeysService,
    WebhooksService,
    DeliveriesService,
    SiemService,
    SchedulesService,
  ],
})
export class ApiModule implements OnApplicationShutdown {
  constructor(
    private readonly jobs: JobQueue,
    private readonly connector: Connector,
    private readonly accounts: Accounts,
  ) {}

  static using(config: Config, database: Database, log: Logger): DynamicModule {
    const [connector, accounts] = [new Connector(config), new Accounts(database, config)];
    return {
      module: ApiModule,
      providers: [
        { provide: CONFIG, useValue: config },
        { provide: LOG, useValue: log },
        { provide: STATE, useFactory: () => openState(config.redisUrl, log) },
        { provide: Database, useValue: database },
        { provide: JobQueue, useValue: new JobQueue(config, log) },
        { provide: Connector, useValue: connector },
        { provide: Accounts, useValue: accounts },
        { provide: Surveyor, useValue: new Surveyor(connector, accounts, database, config) },
        { provide: STORAGE, useValue: openStorage(config) },
      ],
    };
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.jobs.close(), this.connector.close(), this.accounts.close()]);
  }
}
