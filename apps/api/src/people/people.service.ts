import { Injectable } from '@nestjs/common';
import { Any, ArrayOverlap } from 'typeorm';
import { Accounts } from '#libs/upstreams/accounts';
import { LoginProvider, Offboarded, Person, ScimUser, SuspendedPerson } from '#libs/database';
import { groupsOf, liftOffboarding, rightsOf } from '#libs/auth/logins';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { found, Problem } from '../http/problem.js';
import { pick } from '../http/views.js';
import { TenantStore } from '../store/tenant-store.js';
import { offboard } from './offboard.js';
import { Barred, OffboardedView, PersonView, Who } from './people.schemas.js';

@Injectable()
export class PeopleService {
  constructor(
    private readonly store: TenantStore,
    private readonly accounts: Accounts,
  ) {}

  list(actor: Actor, query: ById): Promise<Page<PersonView>> {
    return this.store.read(actor, async (tx) => {
      const { manager, tenantId } = tx;
      const provider = await manager.findOneBy(LoginProvider, { tenantId });
      const barred = await manager.findBy(Offboarded, { tenantId });
      const left = new Set(barred.flatMap(({ personIds }) => personIds));
      const suspended = new Set(
        (await manager.findBy(SuspendedPerson, { tenantId })).map(({ id }) => id),
      );
      return listRows(tx, Person, query, (person) => {
        const offboarded = left.has(person.id);
        const hasRoles = provider?.issuer === person.issuer && !offboarded;
        const groups = groupsOf(person);
        const roles = hasRoles ? rightsOf(groups, provider.settings).roles : [];
        return pick(PersonView, {
          ...person,
          groups,
          roles,
          suspended: suspended.has(person.id),
          offboarded,
        });
      });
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
    return this.store.read(actor, (tx) =>
      listRows(tx, Offboarded, query, (row) => pick(Barred, row), { by: 'email' }),
    );
  }

  reinstate(actor: Actor, { email, reason }: Who): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const { manager, tenantId } = tx;
      const key = { tenantId, email };
      const row = found(await manager.findOneBy(Offboarded, key), 'offboarded person');
      // The provider may have barred the same person under other addresses.
      const sharing = await manager.findBy(Offboarded, {
        tenantId,
        personIds: ArrayOverlap(row.personIds),
      });
      const scimUserId = Any([row, ...sharing].flatMap((one) => one.scimUserId ?? []));
      if (await manager.existsBy(ScimUser, { tenantId, id: scimUserId }))
        throw new Problem(
          'conflict',
          `The identity provider has deactivated ${email}, so nothing was changed. Activate them there${row.byAdmin ? ', and then reinstate them here' : ''}.`,
        );
      const ofDeletedUsers = { tenantId, scimUserId, byAdmin: false };
      await liftOffboarding(tx, await manager.findBy(Offboarded, [key, ofDeletedUsers]));
      await tx.record('person.reinstated', { email, reason });
    });
  }
}
