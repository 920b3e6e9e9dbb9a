import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { Accounts } from '#libs/upstreams/accounts';
import { LoginProvider, Offboarded, Person, SuspendedPerson } from '#libs/database';
import { rightsOf } from '#libs/auth/logins';
import type { Actor } from '../access/actor.js';
import { listRows, toPage, type ById, type Page } from '../http/paging.js';
import { found } from '../http/problem.js';
import { TenantStore } from '../store/tenant-store.js';
import { offboard } from './offboard.js';
import type { Barred, OffboardedView, PersonView, Who } from './people.schemas.js';

@Injectable()
export class PeopleService {
  constructor(
    private readonly store: TenantStore,
    private readonly accounts: Accounts,
  ) {}

  list(actor: Actor, query: ById): Promise<Page<PersonView>> {
    return this.store.read(actor, async (tx) => {
      const provider = await tx.manager.findOneBy(LoginProvider, { tenantId: tx.tenantId });
      const left = new Set(
        (await tx.manager.findBy(Offboarded, { tenantId: tx.tenantId })).flatMap(
          ({ personIds }) => personIds,
        ),
      );
      const suspended = new Set(
        (await tx.manager.findBy(SuspendedPerson, { tenantId: tx.tenantId })).map(({ id }) => id),
      );
      return listRows(
        tx,
        Person,
        query,
        ({ id, issuer, subject, name, email, emailVerified, groups, createdAt, seenAt }) => ({
          id,
          issuer,
          subject,
          name,
          email,
          emailVerified,
          groups,
          roles:
            provider?.issuer === issuer && !left.has(id)
              ? rightsOf(groups, provider.settings).roles
              : [],
          suspended: suspended.has(id),
          offboarded: left.has(id),
          createdAt: createdAt.toISOString(),
          seenAt: seenAt.toISOString(),
        }),
      );
    });
  }

  async offboard(actor: Actor, { email, reason }: Who): Promise<OffboardedView> {
    const { revoked, removed } = await this.store.change(actor, async (tx) => {
      const { removed, ...revoked } = await offboard(tx, actor, email);
      await tx.record('person.offboarded', { ...revoked, reason });
      return { revoked, removed };
    });
    void this.accounts.revoke(removed);
    return revoked;
  }

  listOffboarded(actor: Actor, query: ById): Promise<Page<Barred>> {
    return this.store.read(actor, async ({ manager, tenantId }) => {
      const where = { tenantId, email: MoreThan(query.cursor ?? '') };
      const rows = await manager.find(Offboarded, {
        where,
        order: { email: 'ASC' },
        take: query.limit + 1,
      });
      return toPage(
        rows,
        query,
        ({ email }) => email,
        ({ email, createdAt }) => ({ email, createdAt: createdAt.toISOString() }),
      );
    });
  }

  reinstate(actor: Actor, { email, reason }: Who): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const key = { tenantId: tx.tenantId, email };
      found(await tx.manager.findOneBy(Offboarded, key), 'offboarded person');
      await tx.manager.delete(Offboarded, key);
      await tx.record('person.reinstated', { email, reason });
    });
  }
}
