import { Inject, Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import {
  Accounts,
  hasLapsed,
  isClientRefusal,
  isSignedStepUp,
  link,
  mayLink,
  NotLinked,
  readAccount,
  redirectUriOf,
  registerAgain,
  scopesToAsk,
  SetUpFailed,
  TokenService,
  TokenUnavailable,
  union,
  type Change,
  type HeldScopes,
  type ProtectedServer,
} from '#libs/upstreams/accounts';
import type { Config } from '#libs/platform/config';
import {
  Agent,
  Database,
  Login,
  Member,
  raiseVersion,
  Server,
  UpstreamAccount,
} from '#libs/database';
import { clip } from '#libs/base/json';
import { Keyring, type KeyedTransaction } from '#libs/keyring';
import { LoginRefused } from '#libs/auth/logins';
import { ServerFailure } from '#libs/mcp';
import { asProtected, describeTarget, openTarget, storedProfile } from '#libs/upstreams/servers';
import { CONFIG } from '#libs/nest';
import { ADMINS } from '../access/allow.js';
import { found, Problem } from '../http/problem.js';
import type { BrowserSession } from '../sessions/browser-sessions.js';
import type { RequestTenant } from '../sessions/tenant-lookup.js';
import { ServersService } from '../servers/servers.service.js';
import { workAs } from '../store/tenant-store.js';
import type { AccountView } from './accounts.schemas.js';
import type { Departure, LinkAttempt } from './link-attempts.js';
import { linkedAccounts, unlinkWhere } from './accounts.repository.js';
import { replaceClient } from './replace-client.js';

/** A person who is signed in, and need not be a member. */
export interface SignedIn {
  readonly tenant: RequestTenant;
  readonly session: BrowserSession;
  readonly address: string;
}

export interface Linkable {
  readonly server: ProtectedServer;
  readonly host: string;
  /** Nobody could ask it for its tools yet. */
  readonly provisional: boolean;
  readonly holderId: string;
  readonly agentName: string | undefined;
  /** What the link asks for beyond the account's scopes. */
  readonly wantedScopes: readonly string[];
  /** Those of the present account, with the wanted ones added. */
  readonly held: HeldScopes;
  /** The holder has an account there already, if only an expired one. */
  readonly isRelink: boolean;
}

/** What a link's query says. */
export interface LinkQuery {
  readonly holderId: string;
  readonly scope: string;
  readonly signature: string;
}

const SHOWN_ACCOUNTS = 1000;

/** What people do with the accounts that they link, for themselves and their agents. */
@Injectable()
export class OwnAccountsService {
  constructor(
    private readonly database: Database,
    private readonly accounts: Accounts,
    private readonly servers: ServersService,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  list({ tenant, session }: SignedIn): Promise<AccountView[]> {
    return this.database.forTenant(tenant.id, (tx) =>
      linkedAccounts(tx, { linkedBy: session.personId }, SHOWN_ACCOUNTS),
    );
  }

  async linkable({ tenant, session }: SignedIn, name: string, query: LinkQuery): Promise<Linkable> {
    const { holderId, scope, signature } = query;
    const wantedScopes = scope.split(' ').filter(Boolean);
    return this.within(tenant, async (tx) => {
      const found = await linkable(tx, name, {
        personId: session.personId,
        holderId,
        wantedScopes,
      });
      const stepUp = { server: found.server, holderId, scope };
      if (scope === '' || isSignedStepUp(tx.keyring, stepUp, signature)) return found;
      throw new Problem(
        'forbidden',
        'This link is out of date, or was changed. Make the call again to get a new one.',
      );
    });
  }

  async begin(person: SignedIn, linkable: Linkable): Promise<Departure> {
    const { server, isRelink } = linkable;
    const redirectUri = redirectUriOf(person.tenant.addresses, server.name);
    const isLapsed = await hasLapsed(
      this.accounts.egressFor(server.auth),
      server.auth,
      redirectUri,
      isRelink,
    );
    return this.depart(person, isLapsed ? await this.registered(person, linkable) : linkable);
  }

  /** Links the account. It may also send the browser to the provider once more. */
  async finish(
    person: SignedIn,
    name: string,
    attempt: LinkAttempt,
    query: string,
  ): Promise<Departure | undefined> {
    const { tenant, session } = person;
    const { personId, holderId } = attempt;
    if (personId !== session.personId) throw notYours(personId, session.personId);
    const check = async (tx: KeyedTransaction): Promise<Linkable> => {
      const now = await linkable(tx, name, attempt);
      if (now.server.auth.binding === attempt.binding) return now;
      throw new Problem('conflict', "The server's settings were changed meanwhile. Start again.");
    };

    const current = await this.within(tenant, check);
    const { server, provisional, held } = current;
    const callback = new URL(redirectUriOf(tenant.addresses, name) + query);
    // Someone who may not consent keeps the link that they got without.
    if (attempt.repeats === 'for consent' && callback.searchParams.has('error')) return undefined;
    const mayRegister = server.auth.settings.clientId === undefined && !attempt.repeats;
    const tokens = await new TokenService(server.auth, this.accounts.egressFor(server.auth))
      .finish(callback, attempt)
      .catch((error: unknown) =>
        mayRegister && isClientRefusal(error) ? undefined : this.fail(person, current, error),
      );
    if (!tokens)
      return this.depart(person, await this.registered(person, current), 'as a new client');
    await this.change(person, async (tx) => {
      await check(tx);
      await link(tx, server, attempt, { ...tokens, addedScopes: held.addedScopes });
    }).catch((error: unknown) => {
      void this.accounts.revoke([{ tenantId: tenant.id, server, holderId, tokens }]);
      throw error;
    });
    if (provisional && holderId === personId) await this.pinIfAdmin(person, name);
    const fellShort =
      attempt.mayNeedConsent && !tokens.refreshToken && tokens.renewAt !== undefined;
    return fellShort ? this.depart(person, current, 'for consent') : undefined;
  }

  async unlink(person: SignedIn, id: string): Promise<void> {
    const which = [{ id, linkedBy: person.session.personId }];
    const removed = isUuid(id)
      ? await this.change(person, (tx) => unlinkWhere(tx, which, 'the person unlinked it'))
      : [];
    found(removed[0], 'linked account');
    void this.accounts.revoke(removed);
  }

  private async depart(
    person: SignedIn,
    linkable: Linkable,
    repeats?: LinkAttempt['repeats'],
  ): Promise<Departure> {
    const { server, holderId, wantedScopes, held } = linkable;
    const { auth } = server;
    const redirectUri = redirectUriOf(person.tenant.addresses, server.name);
    const { url, attempt } = await new TokenService(auth, this.accounts.egressFor(auth))
      .begin(redirectUri, scopesToAsk(auth, held), repeats === 'for consent')
      .catch((error: unknown) => this.fail(person, linkable, error));
    const [{ personId }, { binding }] = [person.session, auth];
    return { url, attempt: { ...attempt, personId, holderId, binding, wantedScopes, repeats } };
  }

  /** With a new registration of Gatehouse at the server's provider. */
  private async registered(person: SignedIn, linkable: Linkable): Promise<Linkable> {
    const { server } = linkable;
    const redirectUri = redirectUriOf(person.tenant.addresses, server.name);
    const client = await registerAgain(
      this.accounts.egressFor(server.auth),
      server.auth,
      redirectUri,
    ).catch((error: unknown) => this.fail(person, linkable, error));
    const auth = await this.change(person, (tx) => replaceClient(tx, server, client));
    return { ...linkable, server: { ...server, auth } };
  }

  private async fail(
    { tenant }: SignedIn,
    { server, holderId }: Linkable,
    error: unknown,
  ): Promise<never> {
    if (!(error instanceof TokenUnavailable || error instanceof SetUpFailed)) throw error;
    await this.accounts.noteFailure(tenant.id, server, holderId, 'link', error);
    throw new Problem(
      'link_failed',
      `No account at ${server.name} was linked, as ${error.message}.`,
    );
  }

  private async pinIfAdmin({ tenant, session, address }: SignedIn, name: string): Promise<void> {
    const member = await this.database.forTenant(tenant.id, ({ manager, tenantId }) =>
      manager.findOneBy(Member, { tenantId, personId: session.personId }),
    );
    if (!member || !ADMINS.includes(member.role)) return;
    const { tenantId, id, email, role } = member;
    const actor = { tenantId, slug: tenant.slug, id, email, role, loginId: session.id, address };
    await this.servers.refresh(actor, name).catch((error: unknown) => {
      // The account is linked all the same, and the server's health has the cause.
      if (!(error instanceof ServerFailure || error instanceof Problem)) throw error;
    });
  }

  private within<T>(tenant: RequestTenant, work: (tx: KeyedTransaction) => Promise<T>): Promise<T> {
    return this.database.forTenant(tenant.id, async (tx) =>
      work({ ...tx, keyring: await Keyring.load(tx, this.config.masterKey) }),
    );
  }

  /** In one order with the tenant's other changes, so that no link slips past an offboarding. */
  private change<T>(
    { tenant, session, address }: SignedIn,
    work: (tx: Change) => Promise<T>,
  ): Promise<T> {
    const { id: loginId, personId, identity } = session;
    const by = { id: personId, email: identity.email, loginId, address };
    return this.database.forTenant(tenant.id, async (tx) => {
      await raiseVersion(tx);
      if (!(await tx.manager.existsBy(Login, { tenantId: tenant.id, id: loginId })))
        throw new Problem('unauthenticated', 'You are no longer signed in.');
      const keyring = await Keyring.load(tx, this.config.masterKey);
      return work(workAs(tx, keyring, personId, by));
    });
  }
}

function notYours(expected: string, personId: string): LoginRefused {
  return new LoginRefused(
    'login_claim_mismatch',
    "This link is for someone else. Only that person, or that agent's owner, can use it. If it is yours, this browser is signed in with another account: open it in a private window.",
    { claim: 'caller', expected: [clip(expected)], received: personId },
  );
}

async function linkable(
  tx: KeyedTransaction,
  name: string,
  {
    personId,
    holderId,
    wantedScopes = [],
  }: Pick<LinkAttempt, 'personId' | 'holderId' | 'wantedScopes'>,
): Promise<Linkable> {
  const { manager, tenantId, keyring } = tx;
  if (!isUuid(holderId) || !(await mayLink(tx, personId, holderId)))
    throw notYours(holderId, personId);
  const row = await manager.findOneBy(Server, { tenantId, name, enabled: true });
  const server = row && asProtected(keyring, row);
  const described = row && describeTarget(openTarget(keyring, row));
  if (!row || server?.auth.settings.type !== 'personal' || !described || !('url' in described))
    throw new Problem('not_found', 'There is no such server with personal accounts.');
  const agent = await manager.findOneBy(Agent, { tenantId, id: holderId });
  const { defaultScopes, addedScopes } = await heldScopes(tx, server, holderId);
  const added = union(addedScopes, wantedScopes);
  return {
    server,
    host: new URL(described.url).host,
    provisional: storedProfile(row).provisional ?? false,
    holderId,
    agentName: agent?.name,
    wantedScopes,
    isRelink: await manager.existsBy(UpstreamAccount, { tenantId, serverId: server.id, holderId }),
    held: { defaultScopes, addedScopes: added.length > 0 ? added : undefined },
  };
}

async function heldScopes(
  tx: KeyedTransaction,
  { id: serverId, auth: { binding } }: ProtectedServer,
  holderId: string,
): Promise<HeldScopes> {
  try {
    const place = { serverId, binding, holderId };
    return (await readAccount(tx, { place, linked: true })).tokens ?? {};
  } catch (error) {
    if (error instanceof NotLinked) return {};
    throw error;
  }
}
