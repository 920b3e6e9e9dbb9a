import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { In, IsNull, LessThan, MoreThan, Or, type FindOptionsWhere } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { recorderOf } from '#libs/audit';
import { Login, LoginProvider, Person, type Database } from '#libs/database';
import type { Egress } from '#libs/platform/egress';
import type { KeyedTransaction } from '#libs/keyring';
import { parseDuration } from '#libs/base/units';
import { admit } from './admit.js';
import { CompanyProvider, type Answer } from './company-provider.js';
import { LoginRefused, ProviderDown } from './faults.js';
import { combinedGroups, groupsOf } from './groups.js';
import { hasScimGroups, identityOf, requireGroups, type Identity } from './identity.js';
import { LOGIN_LIMITS } from './limits.js';
import { endLogins } from './revoke.js';
import type { LoginTenant } from './login-tenant.js';

/** A login that the provider has vouched for recently enough. */
export interface Confirmed {
  readonly id: string;
  readonly personId: string;
  readonly identity: Identity;
  readonly answer: Answer;
  /** When the provider's word stops counting, in milliseconds since 1970. */
  readonly until: number;
}

/** Longer than the three requests that one check may make. */
const LEASE_MS = 4 * LOGIN_LIMITS.fetch.timeoutMs;
const EXPIRY_MARGIN_MS = 5000;

const hashOf = (cookie: string): Buffer => createHash('sha256').update(cookie).digest();
const placeOf = (id: string): string => `login/${id}`;
const sealAnswer = ({ keyring }: LoginTenant, id: string, answer: Answer): Buffer =>
  keyring.encrypt(JSON.stringify(answer), placeOf(id));
const recheckMsOf = ({ settings }: LoginProvider): number =>
  parseDuration(settings.recheckEvery) ?? 0;

/** The life of a login: begun at the company's provider, and kept only while that still agrees. */
export class Logins {
  private readonly providers = new WeakMap<LoginProvider, CompanyProvider>();

  constructor(
    private readonly database: Database,
    private readonly egress: Egress,
  ) {}

  providerOf({ loginProvider: row, keyring }: LoginTenant): CompanyProvider {
    if (!row) throw new LoginRefused('login_not_set_up', 'Company login is not set up here.');
    const provider = this.providers.get(row) ?? new CompanyProvider(row, keyring, this.egress);
    this.providers.set(row, provider);
    return provider;
  }

  /** Returns the value of the browser's cookie. */
  begin(tenant: LoginTenant, answer: Answer, address: string): Promise<string> {
    const [id, cookie, now] = [uuid(), randomBytes(32).toString('base64url'), new Date()];
    return this.within(tenant, async (tx) => {
      const { manager, tenantId } = tx;
      const person = await admit(tx, tenant, answer, true);
      await manager.insert(Login, {
        tenantId,
        id,
        createdAt: now,
        personId: person.id,
        cookieHash: hashOf(cookie),
        sealedAnswer: sealAnswer(tenant, id, answer),
        checkedAt: now,
        expiresAt: new Date(now.getTime() + LOGIN_LIMITS.loginMs),
      });
      const { issuer, subject, email, emailVerified } = person;
      const detail = {
        loginId: id,
        issuer,
        subject,
        email,
        emailVerified,
        groups: groupsOf(person),
        address,
        refreshable: answer.refreshToken !== undefined,
      };
      await recorderOf(tx, tx.keyring, person.id)('login.succeeded', detail);

      const oldest = await manager.find(Login, {
        select: { id: true },
        where: { tenantId, personId: person.id },
        order: { checkedAt: 'DESC' },
        skip: LOGIN_LIMITS.loginsPerPerson,
        take: LOGIN_LIMITS.loginsPerPerson,
      });
      await endLogins(
        tx,
        { id: In(oldest.map((login) => login.id)) },
        'the person has too many logins',
      );
      return cookie;
    });
  }

  ofBrowser(tenant: LoginTenant, cookie: string): Promise<Confirmed | undefined> {
    const createdAt = MoreThan(new Date(Date.now() - LOGIN_LIMITS.browserSessionMs));
    return this.confirm(tenant, { cookieHash: hashOf(cookie), createdAt });
  }

  /** Asks no provider, so it is only good for signing out. */
  behindCookie(tenant: LoginTenant, cookie: string): Promise<Login | null> {
    return this.within(tenant, ({ manager, tenantId }) =>
      manager.findOneBy(Login, { tenantId, cookieHash: hashOf(cookie) }),
    );
  }

  /** With `usingToken`, the provider's access token in the answer is renewed if it is about to expire. */
  byId(tenant: LoginTenant, id: string, usingToken = false): Promise<Confirmed | undefined> {
    return this.confirm(tenant, { id }, usingToken);
  }

  /** Nothing for a login that has ended. Throws `ProviderDown` if the provider's last word is too old. */
  private async confirm(
    tenant: LoginTenant,
    which: FindOptionsWhere<Login>,
    usingToken = false,
  ): Promise<Confirmed | undefined> {
    const provider = tenant.loginProvider;
    const found = await this.within(tenant, async ({ manager, tenantId }) => {
      const expiresAt = MoreThan(new Date());
      const login = await manager.findOneBy(Login, { ...which, tenantId, expiresAt });
      const person = login && (await manager.findOneBy(Person, { tenantId, id: login.personId }));
      return person && { login, person };
    });
    if (!found || !provider) return undefined;
    const { login, person } = found;

    try {
      const known = confirmed(tenant, provider, login, person);
      const { refreshToken, accessExpiresAt = Infinity } = known.answer;
      const left = known.until - Date.now();
      if (!refreshToken) return left > 1000 ? known : undefined;
      // Early, so that a new access token is worth having and a short outage goes unnoticed.
      const isDue =
        left < (recheckMsOf(provider) * 2) / 3 ||
        (usingToken && accessExpiresAt < Date.now() + EXPIRY_MARGIN_MS);
      if (!isDue) return known;
      if (await this.lease(tenant, login))
        return await this.askAgain(tenant, provider, login, known);
    } catch (error) {
      if (!(error instanceof LoginRefused)) throw error;
      await this.within(tenant, (tx) => endLogins(tx, { id: login.id }, error.message));
      return undefined;
    }
    await sleep(100);
    return this.confirm(tenant, which, usingToken);
  }

  private async lease(
    tenant: LoginTenant,
    { tenantId, id, sealedAnswer }: Login,
  ): Promise<boolean> {
    const now = new Date();
    const { affected } = await this.within(tenant, ({ manager }) =>
      manager.update(
        Login,
        { tenantId, id, sealedAnswer, checkingUntil: Or(IsNull(), LessThan(now)) },
        { checkingUntil: new Date(now.getTime() + LEASE_MS) },
      ),
    );
    return affected === 1;
  }

  private async askAgain(
    tenant: LoginTenant,
    provider: LoginProvider,
    login: Login,
    known: Confirmed,
  ): Promise<Confirmed | undefined> {
    const key = { tenantId: login.tenantId, id: login.id };
    const checkedAt = new Date();
    let answer: Answer;
    try {
      answer = await this.providerOf(tenant).askAgain(known.answer);
    } catch (error) {
      const { refreshToken = known.answer.refreshToken } = error as Partial<ProviderDown>;
      const sealedAnswer = sealAnswer(tenant, login.id, { ...known.answer, refreshToken });
      await this.within(tenant, ({ manager }) =>
        manager.update(Login, key, { sealedAnswer, checkingUntil: null }),
      );
      if (error instanceof ProviderDown && known.until > Date.now() + 1000) return known;
      throw error;
    }
    const changes = {
      sealedAnswer: sealAnswer(tenant, login.id, answer),
      checkedAt,
      checkingUntil: null,
    };
    return this.within(tenant, async (tx) => {
      const person = await admit(tx, tenant, answer);
      const { affected } = await tx.manager.update(Login, key, changes);
      return affected ? confirmed(tenant, provider, { ...login, ...changes }, person) : undefined;
    });
  }

  private within<T>(
    { id, keyring }: LoginTenant,
    work: (tx: KeyedTransaction) => Promise<T>,
  ): Promise<T> {
    return this.database.forTenant(id, (tx) => work({ ...tx, keyring }));
  }
}

function confirmed(
  { keyring }: LoginTenant,
  provider: LoginProvider,
  login: Login,
  person: Person,
): Confirmed {
  const answer = JSON.parse(keyring.decrypt(login.sealedAnswer, placeOf(login.id))) as Answer;
  const identity = identityOf(answer.claims, provider.settings);
  if (!hasScimGroups(person)) requireGroups(answer.claims, provider.settings);
  return {
    id: login.id,
    personId: login.personId,
    identity: { ...identity, groups: combinedGroups(identity.groups, person) },
    answer,
    until: Math.min(login.checkedAt.getTime() + recheckMsOf(provider), login.expiresAt.getTime()),
  };
}
