import {
  NotLinked,
  TokenUnavailable,
  type Accounts,
  type TokenSource,
  type VersionedSite,
} from '#libs/upstreams/accounts';
import type { Config } from '#libs/platform/config';
import {
  LoginProvider,
  Tenant,
  type Database,
  type Server,
  type TenantTransaction,
} from '#libs/database';
import { Keyring } from '#libs/keyring';
import { LATEST_SESSION_VERSION, ServerFailure } from '#libs/mcp';
import type { Dialer } from './dialer.js';
import { probeServer, type ProbeResult } from './probe.js';
import { authOf, isCommand, type Target } from './target.js';

export interface ProbedServer extends Pick<Server, 'tenantId' | 'id' | 'name' | 'settings'> {
  readonly target: Target;
}

/** The server answers only to a caller's token, and Gatehouse has none that it may use. */
export class NoTokenToProbe extends ServerFailure {
  /** What stands in for a probe until then. */
  readonly probe: ProbeResult;

  constructor(why: string) {
    super('not_run', `its tools cannot be listed, as ${why}`);
    const profile = {
      dialect: 'session',
      protocolVersion: LATEST_SESSION_VERSION,
      capabilities: { tools: {} },
      provisional: true,
    } as const;
    this.probe = { profile, tools: [], views: [], warnings: [this.message], stderr: [] };
  }
}

/** Probes a server with whichever token Gatehouse may use for that. */
export class ServerProber {
  constructor(
    private readonly dialer: Dialer,
    private readonly accounts: Accounts,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** The linked account of `memberId` comes first. Throws a `ServerFailure`. */
  async probe(server: ProbedServer, memberId?: string): Promise<ProbeResult> {
    const { tenantId, settings } = server;
    const owner = { tenantId, serverId: server.id };
    const target = isCommand(server.target) ? { ...server.target, owner } : server.target;
    const probe = (tokens?: TokenSource): Promise<ProbeResult> =>
      probeServer(this.dialer, tenantId, target, settings, tokens);
    const auth = authOf(target);
    if (!auth) return probe();

    const { type } = auth.settings;
    const { site, admins } = await this.database.forTenant(tenantId, async (tx) => ({
      site: await this.siteOf(tx),
      admins: type === 'personal' ? await linkedAdmins(tx, server.id, auth.binding, memberId) : [],
    }));
    if (type === 'client_credentials') return probe(this.accounts.ownTokens(site, { auth }));

    const sources: TokenSource[] =
      type === 'token_exchange'
        ? [this.accounts.ownTokens(site, { auth })]
        : admins.map((id) => {
            const holder = { caller: { id, name: '', email: '', roles: [] } };
            return (rejected) =>
              this.accounts.tokenFor(site, { ...server, auth }, holder, rejected);
          });
    let why = 'no owner or admin has linked an account';
    for (const tokens of sources) {
      try {
        return await probe(tokens);
      } catch (error) {
        const cause = error instanceof ServerFailure && error.cause;
        if (type === 'token_exchange' && isRefusalOfGatehouse(cause))
          why = `Gatehouse gets no token of its own: ${cause.message}`;
        else if (!(cause instanceof NotLinked)) throw error;
      }
    }
    // Some servers list their tools to anyone.
    return probe().catch((error: unknown) => {
      throw error instanceof ServerFailure && error.facts.unauthorized
        ? new NoTokenToProbe(why)
        : error;
    });
  }

  private async siteOf(tx: TenantTransaction): Promise<VersionedSite> {
    const { manager, tenantId } = tx;
    return {
      ...(await manager.findOneByOrFail(Tenant, { id: tenantId })),
      keyring: await Keyring.load(tx, this.config.masterKey),
      loginProvider: await manager.findOneBy(LoginProvider, { tenantId }),
    };
  }
}

/** A token service may serve callers and not Gatehouse itself. A wrong client serves nobody. */
const isRefusalOfGatehouse = (cause: unknown): cause is TokenUnavailable =>
  cause instanceof TokenUnavailable && cause.code !== undefined && cause.code !== 'invalid_client';

/** Nobody else's account is ever used for Gatehouse's own purposes. */
async function linkedAdmins(
  { manager, tenantId }: TenantTransaction,
  serverId: string,
  binding: string,
  memberId: string | undefined,
): Promise<string[]> {
  const rows = await manager.query<{ id: string }[]>(
    `SELECT a.holder_id AS id FROM upstream_accounts a
     JOIN members m ON m.tenant_id = a.tenant_id AND m.person_id = a.holder_id
     WHERE a.tenant_id = $1 AND a.server_id = $2 AND a.binding = $3
       AND a.sealed_tokens IS NOT NULL AND m.role IN ('owner', 'admin')
     ORDER BY m.id IS DISTINCT FROM $4, a.id LIMIT 3`,
    [tenantId, serverId, binding, memberId ?? null],
  );
  return rows.map(({ id }) => id);
}
