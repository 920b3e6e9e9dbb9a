import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { Any } from 'typeorm';
import { hashApiKey } from '#libs/auth/identity';
import {
  addressesOf,
  forgetProvisioned,
  namesOfGroup,
  rightsOf,
  SCIM_LIMITS,
} from '#libs/auth/logins';
import {
  LoginProvider,
  Person,
  ScimGroup,
  ScimMembership,
  ScimToken,
  ScimUser,
} from '#libs/database';
import { CONFIG } from '#libs/nest';
import type { Config } from '#libs/platform/config';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { pick } from '../http/views.js';
import { membershipsOf } from '../scim/scim.repository.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import { offboardedByAdmin, unmatchedPeople, unmatchedUsers } from './matches.js';
import {
  NewScimToken,
  ProvisionedGroup,
  ProvisionedUser,
  ProvisioningView,
  ScimTokenView,
  UnmatchedPerson,
  type AddScimToken,
  type UserQuery,
} from './provisioning.schemas.js';

async function revoke(tx: Work, token: ScimToken): Promise<void> {
  await tx.manager.delete(ScimToken, keyOf(token));
  await tx.record('scim_token.revoked', { scimToken: { id: token.id, name: token.name } });
}

@Injectable()
export class ProvisioningService {
  constructor(
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  addToken(actor: Actor, body: AddScimToken): Promise<NewScimToken> {
    return this.store.change(actor, async (tx) => {
      await requireFewerThan(tx, SCIM_LIMITS.tokensPerTenant, ScimToken, 'SCIM tokens');
      const token = `ghi_${randomBytes(48).toString('base64url')}`;
      const name = body.name ?? null;
      const row = { ...newRow(tx), name, hash: hashApiKey(token), lastUsedAt: null };
      await tx.manager.insert(ScimToken, row);
      await tx.record('scim_token.created', { scimToken: { id: row.id, name } });
      return pick(NewScimToken, { ...row, token, url: addressesOf(this.config, actor.slug).scim });
    });
  }

  listTokens(actor: Actor, query: ById): Promise<Page<ScimTokenView>> {
    return this.store.read(actor, (tx) =>
      listRows(tx, ScimToken, query, (row) => pick(ScimTokenView, row)),
    );
  }

  revokeToken(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) =>
      revoke(tx, await rowById(tx, ScimToken, id, 'SCIM token')),
    );
  }

  status(actor: Actor): Promise<ProvisioningView> {
    return this.store.read(actor, async ({ manager, tenantId }) => {
      const [latest] = await manager.find(ScimToken, {
        where: { tenantId },
        order: { lastUsedAt: { direction: 'DESC', nulls: 'LAST' } },
      });
      return pick(ProvisioningView, {
        url: addressesOf(this.config, actor.slug).scim,
        lastCalledAt: latest?.lastUsedAt ?? null,
        users: await manager.countBy(ScimUser, { tenantId }),
        activeUsers: await manager.countBy(ScimUser, { tenantId, active: true }),
        unmatchedUsers: await manager.countBy(ScimUser, unmatchedUsers(tenantId)),
        unmatchedPeople: await manager.countBy(Person, unmatchedPeople(tenantId)),
        groups: await manager.countBy(ScimGroup, { tenantId }),
      });
    });
  }

  users(actor: Actor, query: UserQuery): Promise<Page<ProvisionedUser>> {
    return this.store.read(actor, async (tx) => {
      const { items: users, nextCursor } = await listRows(tx, ScimUser, query, (row) => row, {
        where: query.unmatched ? unmatchedUsers(tx.tenantId) : {},
      });
      const groups = await membershipsOf(tx, 'groups', users);
      const people = await tx.manager.findBy(Person, {
        tenantId: tx.tenantId,
        scimUserId: Any(users.map(({ id }) => id)),
      });
      const signedIn = new Set(people.map(({ scimUserId }) => scimUserId));
      const offboarded = await offboardedByAdmin(tx, users, people);
      const items = users.map((user) =>
        pick(ProvisionedUser, {
          ...user,
          userName: user.attributes.userName,
          displayName: user.attributes.displayName ?? null,
          groups: groups.get(user.id)?.map(({ display }) => display) ?? [],
          offboardedByAdmin: offboarded.has(user.id),
          signedIn: signedIn.has(user.id),
        }),
      );
      return { items, nextCursor };
    });
  }

  unmatchedPeople(actor: Actor, query: ById): Promise<Page<UnmatchedPerson>> {
    return this.store.read(actor, (tx) =>
      listRows(tx, Person, query, (row) => pick(UnmatchedPerson, row), {
        where: unmatchedPeople(tx.tenantId),
      }),
    );
  }

  groups(actor: Actor, query: ById): Promise<Page<ProvisionedGroup>> {
    return this.store.read(actor, async (tx) => {
      const { manager, tenantId } = tx;
      const settings = (await manager.findOneBy(LoginProvider, { tenantId }))?.settings;
      return listRows(tx, ScimGroup, query, async (group) => {
        const rights = settings && rightsOf(namesOfGroup(group), { ...settings, defaultRoles: [] });
        return pick(ProvisionedGroup, {
          ...group,
          members: await manager.countBy(ScimMembership, { tenantId, groupId: group.id }),
          roles: rights?.roles ?? [],
          memberRole: rights?.memberRole ?? null,
          approverGroups: rights?.approverGroups ?? [],
        });
      });
    });
  }

  reset(actor: Actor): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const { manager, tenantId } = tx;
      for (const token of await manager.findBy(ScimToken, { tenantId })) await revoke(tx, token);
      await tx.record('provisioning.reset', {
        userCount: await manager.countBy(ScimUser, { tenantId }),
        groupCount: await manager.countBy(ScimGroup, { tenantId }),
      });
      await forgetProvisioned(tx);
    });
  }
}
