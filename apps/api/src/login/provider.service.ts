import { Inject, Injectable } from '@nestjs/common';
import { Any, IsNull, Not } from 'typeorm';
import type { Config } from '#libs/platform/config';
import { LoginProvider, Member, Person, type TenantTransaction } from '#libs/database';
import { EgressRefused } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import {
  addressesOf,
  applyMapping,
  discoverProvider,
  endLogins,
  removeMember,
  sealClientSecret,
  syncMembers,
} from '#libs/auth/logins';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { found, Problem } from '../http/problem.js';
import { requireProvidersOwnKeys } from '../issuers/issuer-rules.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import type { ProviderView, SetProvider } from './provider.schemas.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';

const providerOf = ({ manager, tenantId }: TenantTransaction): Promise<LoginProvider | null> =>
  manager.findOneBy(LoginProvider, { tenantId });

@Injectable()
export class ProviderService {
  constructor(
    private readonly store: TenantStore,
    private readonly tenants: TenantLookup,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async set(
    actor: Actor,
    { issuer: typed, clientId, clientSecret, ...given }: SetProvider,
  ): Promise<ProviderView> {
    const metadata = await discoverProvider(this.tenants.egress, typed).catch((error: unknown) => {
      throw error instanceof EgressRefused
        ? new Problem('address_not_allowed', `${error.message}.`)
        : new Problem(
            'issuer_unavailable',
            `The provider cannot be used: ${describeError(error)}.`,
          );
    });
    // As its tokens spell it, with or without a trailing slash.
    const { issuer } = JSON.parse(metadata) as { issuer: string };
    const settings = { ...given, scopes: given.scopes ?? usualScopes(metadata) };

    return this.store.change(actor, async (tx) => {
      const { manager, tenantId, keyring } = tx;
      const before = await providerOf(tx);
      const isSameClient = before?.issuer === issuer && before.clientId === clientId;
      const kept = isSameClient && clientSecret === undefined ? before.sealedSecret : null;
      const sealedSecret = clientSecret ? sealClientSecret(keyring, clientSecret) : kept;
      const row = {
        tenantId,
        issuer,
        clientId,
        sealedSecret,
        metadata,
        settings,
        updatedAt: new Date(),
      };
      await manager.upsert(LoginProvider, row, ['tenantId']);
      await requireProvidersOwnKeys(tx);
      await tx.record('login_provider.updated', {
        provider: this.view(actor, row),
        secretChanged: clientSecret !== undefined,
        before: before && this.view(actor, before),
      });

      const asksMore = Object.entries(settings.requiredClaims).some(
        ([claim, value]) => before?.settings.requiredClaims[claim] !== value,
      );
      if (!isSameClient || asksMore) await endLogins(tx, {}, 'the provider was changed');
      if (before?.issuer !== issuer || (!isSameClient && hasSubjectsPerClient(metadata)))
        await unlinkMembers(tx);
      const linked = await manager.findBy(Member, { tenantId, personId: Not(IsNull()) });
      const id = Any(linked.flatMap(({ personId }) => personId ?? []));
      await syncMembers(tx, { people: await manager.findBy(Person, { tenantId, id }) }, settings);
      await applyMapping(tx, row);
      return this.view(actor, row);
    });
  }

  async get(actor: Actor): Promise<ProviderView> {
    return this.view(actor, found(await this.store.read(actor, providerOf), 'provider'));
  }

  remove(actor: Actor): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const before = found(await providerOf(tx), 'provider');
      await tx.manager.delete(LoginProvider, { tenantId: tx.tenantId });
      await tx.record('login_provider.removed', { provider: this.view(actor, before) });
      await endLogins(tx, {}, 'the provider was removed');
      await unlinkMembers(tx);
    });
  }

  private view(
    { slug }: Actor,
    { issuer, clientId, sealedSecret, settings, updatedAt }: LoginProvider,
  ): ProviderView {
    const { callback, home } = addressesOf(this.config, slug);
    return {
      issuer,
      clientId,
      hasSecret: sealedSecret !== null,
      ...settings,
      redirectUri: callback,
      loginUrl: `${home}/login`,
      updatedAt: updatedAt.toISOString(),
    };
  }
}

/** A list in the provider's discovery document. */
function listed(metadata: string, name: string): unknown[] | undefined {
  const list = (JSON.parse(metadata) as Record<string, unknown>)[name];
  return Array.isArray(list) ? list : undefined;
}

/** Some providers refuse a scope that they do not list. */
function usualScopes(metadata: string): string[] {
  const supported = listed(metadata, 'scopes_supported') ?? ['email', 'profile'];
  const wanted = ['email', 'profile', 'groups', 'offline_access'];
  return ['openid', ...wanted.filter((scope) => supported.includes(scope))];
}

const hasSubjectsPerClient = (metadata: string): boolean =>
  listed(metadata, 'subject_types_supported')?.includes('public') === false;

/** The identities of one provider mean nothing at another. */
async function unlinkMembers(tx: Work): Promise<void> {
  const { manager, tenantId } = tx;
  for (const { id, email, role } of await manager.findBy(Member, { tenantId, managed: true })) {
    await removeMember(tx, id);
    await tx.record('member.removed', { member: { id, email, role }, cause: 'company login' });
  }
  await manager.update(Member, { tenantId }, { personId: null, loginGroups: [] });
}
