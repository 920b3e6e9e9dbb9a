import { Accounts } from '#libs/upstreams/accounts';
import { ApprovalWatch } from '#libs/approvals';
import { RefusalCoalescer, GroupCommit } from '#libs/audit';
import { LockedTransactions, offerShortWindows, RequestLimiter } from '#libs/check-state';
import type { Config } from '#libs/platform/config';
import { Database } from '#libs/database';
import { KeyResolver, KeyUses, TokenVerifier } from '#libs/auth/identity';
import type { Connections } from '#libs/platform/inbound';
import { checkMasterKey } from '#libs/keyring';
import { createLogger, type Logger } from '#libs/platform/log';
import { AccessTokens } from '#libs/auth/logins';
import type { Tunnels } from '#libs/tunnel/routing';
import { openTunnels } from '#libs/upstreams/connectors';
import { FolderCleaner, Homes } from '#libs/upstreams/homes';
import { Dialer, StatusLog } from '#libs/upstreams/servers';
import { MemoryState, openState, type SharedState } from '#libs/platform/state';
import { ConcurrencyLimiter } from './exchange/concurrency-limiter.js';
import { openTelemetry, type Telemetry } from './telemetry/request-telemetry.js';
import { Sessions } from './sessions/sessions.js';
import { TaskStore } from './task-store/task-store.js';
import { ChangeWatch } from './tenants/change-watch.js';
import { Tenants } from './tenants/tenants.js';
import { readAnswer } from './threads/read-answer.js';

export interface Services {
  readonly config: Config;
  readonly log: Logger;
  readonly database: Database;
  readonly state: SharedState;
  readonly limiter: RequestLimiter;
  readonly transactions: LockedTransactions;
  readonly stopOfferingWindows: () => void;
  /** Kept by each proxy for itself, so that strangers cause no work for Redis. */
  readonly failedLogins: SharedState;
  readonly keys: KeyResolver;
  readonly keyUses: KeyUses;
  readonly tokens: TokenVerifier;
  readonly accessTokens: AccessTokens;
  readonly audit: GroupCommit;
  readonly rejections: RefusalCoalescer;
  readonly tenants: Tenants;
  readonly changes: ChangeWatch;
  readonly approvals: ApprovalWatch;
  readonly tunnels: Tunnels;
  readonly dialer: Dialer;
  readonly folderCleaner: FolderCleaner;
  readonly accounts: Accounts;
  readonly status: StatusLog;
  readonly sessions: Sessions;
  readonly tasks: TaskStore;
  /** Absent unless metrics or traces are on. */
  readonly telemetry: Telemetry | undefined;
  readonly connections: Connections;
  readonly concurrency: ConcurrencyLimiter;
}

export async function openServices(config: Config, connections: Connections): Promise<Services> {
  const log = createLogger('proxy', config.logLevel);
  const database = await Database.connect(config.databaseUrl, log);
  await checkMasterKey(database, config.masterKey);
  const state = await openState(config.redisUrl, log);
  const transactions = new LockedTransactions(database);
  const keys = new KeyResolver(config, log);
  const audit = new GroupCommit(database, log);
  const rejections = new RefusalCoalescer((keyring, event) => audit.commitSoon(keyring, event));
  const tenants = new Tenants(database, config.masterKey);
  const changes = new ChangeWatch(tenants, log);
  const tunnels = openTunnels(config, log, { isProxy: true });
  const dialer = new Dialer(config, database, tunnels, readAnswer);
  const homes = new Homes(database, config.stdio);
  const accounts = new Accounts(database, config, tunnels);
  const status = new StatusLog(database, log);
  const peers = await state.joinPeers();
  const sessions = new Sessions(
    state,
    peers,
    { dialer, homes, accounts, changes, tenants, database, status },
    config.idleTimeoutMs,
  );
  return {
    config,
    log,
    database,
    state,
    limiter: new RequestLimiter(state, database, transactions),
    transactions,
    stopOfferingWindows: offerShortWindows(state),
    failedLogins: new MemoryState(),
    keys,
    keyUses: new KeyUses(database, log),
    tokens: new TokenVerifier(keys),
    accessTokens: new AccessTokens(),
    audit,
    rejections,
    tenants,
    changes,
    approvals: new ApprovalWatch(database, log),
    tunnels,
    dialer,
    folderCleaner: new FolderCleaner(database, config.stdio.dataDir, log).start(),
    accounts,
    status,
    sessions,
    tasks: new TaskStore(peers, tenants),
    telemetry: await openTelemetry(config, log),
    connections,
    concurrency: new ConcurrencyLimiter(connections.limit, config.maxRequestBytes),
  };
}

export async function closeServices(services: Services): Promise<void> {
  services.changes.close();
  services.folderCleaner.close();
  services.rejections.close();
  await Promise.all([services.audit.close(), services.status.close(), services.keyUses.flush()]);
  services.stopOfferingWindows();
  services.state.close();
  services.failedLogins.close();
  await Promise.all([
    services.telemetry?.tracer?.close(),
    services.keys.close(),
    services.dialer.close(),
    services.tunnels.close(),
    services.accounts.close(),
    services.database.close(),
  ]);
}
