import { IsNull } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { recordEvent, recorderOf } from '#libs/audit';
import {
  Agent,
  Member,
  type LoginSettings,
  type Person,
  type TenantTransaction,
} from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { limitPassedBy } from '#libs/database/quotas';
import { rightsOf } from './identity.js';

/** Their keys go with them, and their agents stay. */
export async function removeMember(
  { manager, tenantId }: TenantTransaction,
  id: string,
): Promise<void> {
  const { email } = await manager.findOneByOrFail(Member, { tenantId, id });
  await manager.update(Agent, { tenantId, ownerId: id }, { ownerId: null, formerOwner: email });
  await manager.delete(Member, { tenantId, id });
}

/**
 * Makes a person's membership what the provider says. A member who was added by hand keeps their
 * role; one that a group made lasts as long as the group does.
 */
export async function syncMember(
  tx: KeyedTransaction,
  person: Person,
  settings: LoginSettings,
): Promise<void> {
  const { manager, tenantId } = tx;
  const { memberRole, approverGroups: loginGroups } = rightsOf(person.groups, settings);
  const email = person.emailVerified ? person.email : null;
  const record = (
    type: `member.${'created' | 'updated' | 'removed'}`,
    { id, email, role }: Member,
  ): Promise<void> => {
    const member = { id, email, role, personId: person.id, loginGroups };
    return recorderOf(tx, tx.keyring, person.id)(type, { cause: 'company login', member });
  };

  const before =
    (await manager.findOneBy(Member, { tenantId, personId: person.id })) ??
    (email ? await manager.findOneBy(Member, { tenantId, email, personId: IsNull() }) : null);
  if (!before) {
    // An address that is linked to another identity is not taken over.
    if (!memberRole || !email || (await manager.existsBy(Member, { tenantId, email }))) return;
    const limit = await limitPassedBy(tx, 'members', 1);
    if (limit !== undefined) {
      const reason = `${email} was not made a member, as this tenant's quota of members is ${limit}`;
      return recordEvent(tx, tx.keyring, {
        type: 'request.refused',
        actor: person.id,
        outcome: 'refused',
        detail: { app: 'api', code: 'limit_reached', count: 1, reason },
      });
    }
    const link = { personId: person.id, managed: true, loginGroups };
    const member = {
      tenantId,
      id: uuid(),
      createdAt: new Date(),
      email,
      role: memberRole,
      groups: [],
      ...link,
    };
    await manager.insert(Member, member);
    return record('member.created', member);
  }

  const role = before.managed ? memberRole : before.role;
  if (!role) {
    await removeMember(tx, before.id);
    return record('member.removed', before);
  }
  const changes = { role, personId: person.id, loginGroups };
  if (role === before.role && before.personId && String(loginGroups) === String(before.loginGroups))
    return;
  await manager.update(Member, { tenantId, id: before.id }, changes);
  return record('member.updated', { ...before, ...changes });
}
