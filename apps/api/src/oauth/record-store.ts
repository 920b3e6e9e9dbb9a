import { createHash } from 'node:crypto';
import { errors, type Adapter, type AdapterPayload } from 'oidc-provider';
import { IsNull, MoreThan, type EntityManager } from 'typeorm';
import { recordEvent } from '#libs/audit';
import { Login, OauthRecord, type Database } from '#libs/database';
import { LOGIN_LIMITS, revokeTokens, type LoginTenant } from '#libs/auth/logins';

const hashOf = (model: string, id: string): string =>
  createHash('sha256').update(`${model}/${id}`).digest('base64url');
const placeOf = (hash: string): string => `oauth/${hash}`;
const after = (ms: number): Date => new Date(Date.now() + ms);

/** Keeps one kind of the authorization server's records in PostgreSQL: hashed ids, encrypted contents. */
export class RecordStore implements Adapter {
  constructor(
    private readonly model: string,
    protected readonly tenant: LoginTenant,
    protected readonly database: Database,
  ) {}

  async upsert(id: string, payload: AdapterPayload, expiresIn?: number): Promise<void> {
    const { model, tenant } = this;
    const key = this.keyOf(id);
    const row = {
      ...key,
      model,
      grantId: model === 'Grant' ? id : (payload.grantId ?? null),
      // The account is the login, so that all of this ends with it.
      loginId: payload.accountId ?? null,
      sealedPayload: tenant.keyring.encrypt(JSON.stringify(payload), placeOf(key.id)),
      expiresAt: after(expiresIn === undefined ? LOGIN_LIMITS.unusedClientMs : expiresIn * 1000),
    };
    await this.within(async (manager) => {
      if (
        model === 'RefreshToken' &&
        !(await manager.existsBy(OauthRecord, { ...key, id: hashOf('Grant', row.grantId ?? '') }))
      )
        throw new errors.InvalidGrant('the grant was revoked');
      if (model === 'ReplayDetection') {
        const stored = await manager
          .createQueryBuilder()
          .insert()
          .into(OauthRecord)
          .values(row)
          .orIgnore()
          .returning('id')
          .execute();
        if ((stored.raw as unknown[]).length === 0)
          throw new errors.InvalidGrant('the proof or assertion was already used');
        return;
      }
      if (row.loginId && !(await manager.existsBy(Login, { tenantId: tenant.id, id: row.loginId })))
        throw new errors.InvalidGrant('the login has ended');
      await manager.upsert(OauthRecord, row, ['tenantId', 'id']);
    });
  }

  async find(id: string): Promise<AdapterPayload | undefined> {
    const row = await this.within((manager) =>
      manager.findOneBy(OauthRecord, { ...this.keyOf(id), expiresAt: MoreThan(new Date()) }),
    );
    if (!row) return undefined;
    const payload = JSON.parse(
      this.tenant.keyring.decrypt(row.sealedPayload, placeOf(row.id)),
    ) as AdapterPayload;
    return row.consumedAt
      ? { ...payload, consumed: Math.floor(row.consumedAt.getTime() / 1000) }
      : payload;
  }

  /** The library looks first and consumes later, so of two that race the second is stopped here. */
  async consume(id: string): Promise<void> {
    const { affected } = await this.within((manager) =>
      manager.update(
        OauthRecord,
        { ...this.keyOf(id), consumedAt: IsNull() },
        { consumedAt: new Date() },
      ),
    );
    if (affected) return;
    const grantId = (await this.find(id))?.grantId;
    if (grantId)
      await new RecordStore('Grant', this.tenant, this.database).revokeByGrantId(grantId);
    throw new errors.InvalidGrant('it was already used');
  }

  async destroy(id: string): Promise<void> {
    if (this.model === 'Grant') return this.revokeByGrantId(id);
    await this.within((manager) => manager.delete(OauthRecord, this.keyOf(id)));
  }

  /** The grant goes as a whole, and its access tokens with it. The library asks once for each kind of record. */
  async revokeByGrantId(grantId: string): Promise<void> {
    if (this.model !== 'Grant') return;
    const { id: tenantId, keyring } = this.tenant;
    await this.database.forTenant(tenantId, async (tx) => {
      const grant = await tx.manager.findOneBy(OauthRecord, this.keyOf(grantId));
      if (!grant) return;
      await revokeTokens(tx, [grantId]);
      const login = await tx.manager.findOneBy(Login, { tenantId, id: grant.loginId ?? '' });
      const { affected } = await tx.manager.delete(OauthRecord, { tenantId, grantId });
      if (affected)
        await recordEvent(tx, keyring, {
          type: 'oauth.revoked',
          actor: login?.personId ?? null,
          outcome: 'success',
          detail: { grantId },
        });
    });
  }

  async keepFor(id: string, ms: number): Promise<void> {
    await this.within((manager) =>
      manager.update(OauthRecord, this.keyOf(id), { expiresAt: after(ms) }),
    );
  }

  /** Only sessions and device codes are found in these ways, and neither is kept. */
  findByUid = (): Promise<undefined> => Promise.resolve(undefined);
  findByUserCode = this.findByUid;

  private keyOf(id: string): Pick<OauthRecord, 'tenantId' | 'id'> {
    return { tenantId: this.tenant.id, id: hashOf(this.model, id) };
  }

  private within<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.database.forTenant(this.tenant.id, ({ manager }) => work(manager));
  }
}

/** The server keeps no session of its own: each authorization starts from the browser's login. */
export class NoSessions extends RecordStore {
  override upsert = (): Promise<void> => Promise.resolve();
  override destroy = this.upsert;
  override find = this.findByUid;
}
