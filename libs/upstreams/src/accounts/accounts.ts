import { LRUCache } from 'lru-cache';
import { recordEvent } from '#libs/audit';
import type { Config } from '#libs/platform/config';
import type { Database } from '#libs/database';
import { Egress } from '#libs/platform/egress';
import { KnownSecrets } from '#libs/detectors';
import { addressesOf, GRANT_ENDED, Logins, type LoginTenant } from '#libs/auth/logins';
import type { Tunnels } from '#libs/tunnel/routing';
import type { ProtectedServer, UpstreamAuth } from './auth.js';
import { NotLinked, TokenUnavailable } from './faults.js';
import type { Removed } from './links.js';
import { ProviderRoutes } from './provider-route.js';
import type { Sender } from './provider-tls.js';
import { scopesToAsk } from './step-up.js';
import { isCompanyProvider, subjectFor, type Holder } from './subject.js';
import { isClientRefusal, TokenService } from './token-service.js';
import { TokenStore, type Need } from './token-store.js';
import { isUsable, placeOf, type Place, type Tokens } from './tokens.js';

export interface CachedTokens extends Omit<Tokens, 'refreshToken' | 'client'> {
  readonly accountId?: string;
  readonly secrets: KnownSecrets;
}

/** Gives a token for a server: another than `rejected`, if that is named. */
export type TokenSource = (rejected?: string) => Promise<CachedTokens>;

export interface VersionedSite extends LoginTenant {
  readonly version: number;
}

/** Who Gatehouse says it is when it asks a server for its tools. No caller has this id. */
const GATEHOUSE: Holder = { caller: { id: 'gatehouse', name: 'Gatehouse', email: '', roles: [] } };
const REGISTRATION_LAPSED =
  "the linked account has expired, with Gatehouse's registration at its provider";
const REPEAT_FAILURE_MS = 60_000;

const withClientOf = (auth: UpstreamAuth, { client = auth.client }: Tokens): UpstreamAuth => ({
  ...auth,
  client,
});

function held(tokens: Tokens, accountId?: string): CachedTokens {
  const { accessToken, refreshToken, renewAt, defaultScopes, addedScopes } = tokens;
  const secrets = new KnownSecrets([accessToken, refreshToken ?? '']);
  return { accessToken, renewAt, defaultScopes, addedScopes, accountId, secrets };
}

/** Gets the tokens that servers are called with. Its methods throw `NotLinked` or `TokenUnavailable`. */
export class Accounts {
  readonly routes: ProviderRoutes;
  private readonly egress: Egress;
  private readonly logins: Logins;
  private readonly store: TokenStore;
  private readonly known = new LRUCache<string, { version: number; token: CachedTokens }>({
    max: 20_000,
    maxSize: 4 * 2 ** 20,
    sizeCalculation: ({ token }) => token.accessToken.length,
  });
  private readonly underWay = new Map<string, Promise<CachedTokens>>();
  private readonly recorded = new LRUCache<string, true>({ max: 10_000, ttl: REPEAT_FAILURE_MS });

  constructor(
    database: Database,
    private readonly config: Config,
    tunnels: Tunnels,
  ) {
    this.egress = new Egress(config);
    this.routes = new ProviderRoutes(this.egress, tunnels);
    this.logins = new Logins(database, this.egress);
    this.store = new TokenStore(database, config);
  }

  /** For every request to this server's provider. */
  egressFor({ connector }: UpstreamAuth): Sender {
    return this.routes.egressFor(connector);
  }

  /** From memory while the tenant is unchanged: linking and unlinking raise its version. */
  async tokenFor(
    tenant: VersionedSite,
    server: ProtectedServer,
    holder: Holder,
    rejected?: string,
  ): Promise<CachedTokens> {
    const { binding, settings } = server.auth;
    const holderId = settings.type === 'client_credentials' ? server.id : holder.caller.id;
    const place = { serverId: server.id, binding, holderId };
    const known = this.known.get(placeOf(place));
    if (known && known.version >= tenant.version && isUsable(known.token, rejected))
      return known.token;

    const key = `${placeOf(place)}/${tenant.version}/${rejected ?? ''}`;
    const loading =
      this.underWay.get(key) ??
      this.load(tenant, server, holder, place, rejected).finally(() => this.underWay.delete(key));
    this.underWay.set(key, loading);
    return loading;
  }

  /** Tokens of Gatehouse's own, for one probe. They are not stored, so they prove the settings. */
  ownTokens(tenant: LoginTenant, { auth }: Pick<ProtectedServer, 'auth'>): TokenSource {
    const service = new TokenService(auth, this.egressFor(auth));
    const { issuer } = addressesOf(this.config, tenant.slug);
    let last: CachedTokens | undefined;
    return async (rejected) => {
      if (last && isUsable(last, rejected)) return last;
      const tokens =
        auth.settings.type === 'token_exchange' && !isCompanyProvider(tenant, auth)
          ? await service.exchange(await subjectFor(this.logins, tenant, issuer, auth, GATEHOUSE))
          : await service.clientCredentials();
      return (last = held(tokens));
    };
  }

  /** Best effort, and so it never rejects. A failure is in the chain. */
  async revoke(removed: readonly Omit<Removed, 'wasLinked'>[]): Promise<void> {
    for (const { tenantId, server, holderId, tokens } of removed)
      if (tokens)
        await new TokenService(withClientOf(server.auth, tokens), this.egressFor(server.auth))
          .revoke(tokens)
          .catch((error: Error) => this.noteFailure(tenantId, server, holderId, 'revoke', error));
  }

  /** Never rejects. The same failure is recorded once a minute at most. */
  async noteFailure(
    tenantId: string,
    server: ProtectedServer,
    holderId: string,
    during: 'link' | 'renew' | 'revoke',
    { message: cause }: Error,
  ): Promise<void> {
    const key = [server.id, holderId, during, cause].join('/');
    if (this.recorded.has(key)) return;
    this.recorded.set(key, true);
    await this.store
      .within(tenantId, (tx) =>
        recordEvent(tx, tx.keyring, {
          type: 'account.failed',
          actor: holderId === server.id ? null : holderId,
          outcome: 'failure',
          detail: { server: server.name, during, cause },
        }),
      )
      .catch(() => this.recorded.delete(key));
  }

  close(): Promise<void> {
    return this.egress.close();
  }

  private async load(
    tenant: VersionedSite,
    server: ProtectedServer,
    holder: Holder,
    place: Place,
    rejected: string | undefined,
  ): Promise<CachedTokens> {
    const { id: tenantId, version } = tenant;
    const { holderId } = place;
    try {
      const kept = await this.store.obtain({
        tenantId,
        place,
        rejected,
        server: server.name,
        linked: server.auth.settings.type === 'personal',
        prepare: (last) => this.prepare(tenant, server, holder, last),
        discard: (tokens) => this.revoke([{ tenantId, server, holderId, tokens }]),
      });
      const token = held(kept, kept.accountId);
      this.known.set(placeOf(place), { version, token });
      return token;
    } catch (error) {
      this.known.delete(placeOf(place));
      if (error instanceof TokenUnavailable)
        await this.noteFailure(tenantId, server, holderId, 'renew', error);
      throw error;
    }
  }

  private async prepare(
    tenant: LoginTenant,
    { auth }: ProtectedServer,
    holder: Holder,
    last: Tokens | undefined,
  ): ReturnType<Need['prepare']> {
    const service = new TokenService(auth, this.egressFor(auth));
    switch (auth.settings.type) {
      case 'personal':
        return () => refreshed(auth, this.egressFor(auth), last);
      case 'client_credentials':
        return () => service.clientCredentials();
      case 'token_exchange': {
        const { issuer } = addressesOf(this.config, tenant.slug);
        const subject = await subjectFor(this.logins, tenant, issuer, auth, holder);
        return () => service.exchange(subject);
      }
    }
  }
}

async function refreshed(
  auth: UpstreamAuth,
  egress: Sender,
  last: Tokens | undefined,
): Promise<Tokens> {
  if (!last?.refreshToken)
    throw new NotLinked('the linked account has expired, as its provider gave no refresh token');
  // These were stored before tokens named their registration, and that one has been replaced.
  if (auth.client.registration && !last.client) throw new NotLinked(REGISTRATION_LAPSED);
  const tokens = await new TokenService(withClientOf(auth, last), egress)
    .refresh(last.refreshToken, scopesToAsk(auth, last))
    .catch((error: unknown) => {
      // An admin can mend a client of theirs, so its refusal ends nobody's link.
      if (auth.settings.clientId === undefined && isClientRefusal(error))
        throw new NotLinked(REGISTRATION_LAPSED);
      throw error instanceof TokenUnavailable && GRANT_ENDED.includes(error.code ?? '')
        ? new NotLinked(`the linked account has expired, as ${error.message}`)
        : error;
    });
  const { defaultScopes = tokens.defaultScopes, addedScopes } = last;
  return { ...tokens, defaultScopes, addedScopes, client: last.client };
}
