import { Inject, Injectable } from '@nestjs/common';
import { linkOf, redirectUriOf } from '#libs/upstreams/accounts';
import type { Config } from '#libs/platform/config';
import { LoginProvider, Tool, type Server } from '#libs/database';
import { addressesOf } from '#libs/auth/logins';
import { STATELESS_VERSION } from '#libs/mcp';
import {
  Dialer,
  describeTarget,
  expiringIn,
  expiryWarning,
  hasExpired,
  openTarget,
  storedProfile,
} from '#libs/upstreams/servers';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import type { Work } from '../store/tenant-store.js';
import { viewSummaries } from './app-views.js';
import { instructionsState, toolStates, type ChangeState } from './change-states.js';
import { serverByName } from './server-by-name.js';
import { healthOf } from './server-health.js';
import type { SavedServer, ServerView } from './servers.schemas.js';

type Summary = Pick<
  ServerView,
  | 'id'
  | 'name'
  | 'enabled'
  | 'timeout'
  | 'sampling'
  | 'roots'
  | 'validation'
  | 'onTextChange'
  | 'url'
  | 'auth'
  | 'tls'
  | 'connector'
  | 'command'
>;

/** A server's settings without its secrets, as the audit log has them too. */
export function summary({ keyring }: Work, server: Server): Summary {
  const { id, name, enabled, settings } = server;
  return {
    id,
    name,
    enabled,
    ...describeTarget(openTarget(keyring, server)),
    sampling: false,
    roots: false,
    validation: 'enforce',
    ...settings,
    onTextChange: settings.onTextChange ?? 'refuse',
  };
}

const statusUnder = ({ kept, status }: ChangeState): ChangeState['status'] =>
  kept ? 'pinned' : status;

@Injectable()
export class ServerViews {
  constructor(
    private readonly dialer: Dialer,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async of(tx: Work, { slug }: Actor, server: Server): Promise<ServerView> {
    const settings = summary(tx, server);
    const { dialect, protocolVersion, alsoStateless, instructions } = storedProfile(server);
    const {
      status = 'unknown',
      checkedAt = null,
      lastError = null,
      lastErrorAt = null,
      warnings = [],
    } = settings.connector ? await healthOf(tx, server) : server.health;
    const addresses = addressesOf(this.config, slug);
    const pages = settings.auth?.type === 'personal' && {
      redirectUri: redirectUriOf(addresses, server.name),
      linkUrl: linkOf(addresses, server.name),
    };
    const expiring = expiringIn(settings.tls);
    const expiry = expiring.some(hasExpired) ? 'past' : expiring.length > 0 ? 'soon' : undefined;
    const ofTools = await toolStates(tx, server);
    const ofInstructions = instructionsState(server);
    const states = [...ofTools.values(), ...(ofInstructions ? [ofInstructions] : [])];
    return {
      ...settings,
      auth: settings.auth && { ...settings.auth, ...pages },
      tls: settings.tls && { ...settings.tls, expiry },
      isolation: settings.command
        ? await this.dialer.sandbox.level().catch(() => 'unavailable' as const)
        : undefined,
      transport: settings.command ? 'stdio' : dialect === 'http+sse' ? dialect : 'streamable-http',
      protocolVersions: alsoStateless ? [STATELESS_VERSION, protocolVersion] : [protocolVersion],
      instructions: ofInstructions ? statusUnder(ofInstructions) : instructions ? 'pinned' : null,
      health: status,
      checkedAt,
      lastError,
      lastErrorAt,
      warnings: [...expiring.map(expiryWarning), ...warnings],
      proxyUrl: `${this.config.proxyUrl}/t/${slug}/mcp/${server.name}`,
      createdAt: server.createdAt.toISOString(),
      tools: await toolStatuses(tx, server, ofTools),
      views: await viewSummaries(tx, server),
      keptChanges: states.filter(({ kept }) => kept).length,
      suggestion: states.find(({ suggestion }) => suggestion)?.suggestion ?? null,
    };
  }

  async saved(
    tx: Work,
    actor: Actor,
    name: string,
    warnings: readonly string[],
  ): Promise<SavedServer> {
    const view = await this.of(tx, actor, await serverByName(tx, name));
    const lacksLogin =
      view.auth?.type === 'personal' &&
      !(await tx.manager.existsBy(LoginProvider, { tenantId: tx.tenantId }));
    const more = lacksLogin ? ['nobody can link an account until company login is set up'] : [];
    const ofExpiry = expiringIn(view.tls).map(expiryWarning);
    return { ...view, warnings: [...ofExpiry, ...warnings, ...more] };
  }
}

async function toolStatuses(
  { manager, tenantId }: Work,
  { id: serverId }: Server,
  changes: ReadonlyMap<string, ChangeState>,
): Promise<ServerView['tools']> {
  const query = { select: { name: true }, where: { tenantId, serverId } };
  const pins = await manager.find(Tool, { ...query, order: { position: 'ASC' } });
  const statuses = new Map<string, ServerView['tools'][number]['status']>(
    pins.map(({ name }) => [name, 'pinned']),
  );
  for (const [name, change] of changes) statuses.set(name, statusUnder(change));
  return [...statuses].map(([name, status]) => ({ name, status }));
}
