import { Any, IsNull } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { recordEvent, recorderOf, type Recorder } from '#libs/audit';
import {
  Agent,
  Member,
  ScimUser,
  type LoginSettings,
  type Person,
  type TenantTransaction,
} from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import { limitPassedBy } from '#libs/database/quotas';
import { groupsOf } from './groups.js';
import { rightsOf } from './identity.js';
import { addressesOfUser, isOffboarded, userAt } from './scim-users.js';

export type Recording = KeyedTransaction & { readonly record: Recorder };

/** A person, or a provisioned user who has not signed in. */
interface Holder extends Pick<Member, 'personId' | 'scimUserId'> {
  readonly groups: readonly string[];
  /** For a new member. */
  readonly email: string | undefined;
  readonly record: Recorder;
  readonly cause: string;
}

/** Their keys go with them, and their agents stay. */
export async function removeMember(
  { manager, tenantId }: TenantTransaction,
  id: string,
): Promise<void> {
  const { email } = await manager.findOneByOrFail(Member, { tenantId, id });
  await manager.update(Agent, { tenantId, ownerId: id }, { ownerId: null, formerOwner: email });
  await manager.delete(Member, { tenantId, id });
}

/** A member who was added by hand keeps their role; one that a group made lasts as long as the group does. */
async function followGroups(
  tx: KeyedTransaction,
  before: Member | null,
  holder: Holder,
  settings: LoginSettings,
): Promise<void> {
  const { manager, tenantId } = tx;
  const { personId, scimUserId, email, cause } = holder;
  const { memberRole, approverGroups: loginGroups } = rightsOf(holder.groups, settings);
  const record = (
    type: `member.${'created' | 'updated' | 'removed'}`,
    { id, email, role }: Member,
  ): Promise<void> => {
    const member = { id, email, role, personId, loginGroups };
    return holder.record(type, { cause, member });
  };
  // An address that is linked to another identity is not taken over.
  const isFree = async (address: string): Promise<boolean> =>
    !(await manager.existsBy(Member, { tenantId, email: address }));

  if (!before) {
    if (!memberRole || !email || !(await isFree(email))) return;
    const limit = await limitPassedBy(tx, 'members', 1);
    if (limit !== undefined) {
      const reason = `${email} was not made a member, as this tenant's quota of members is ${limit}`;
      return recordEvent(tx, tx.keyring, {
        type: 'request.refused',
        actor: personId,
        outcome: 'refused',
        detail: { app: 'api', code: 'limit_reached', count: 1, reason },
      });
    }
    const link = { personId, scimUserId, managed: true, loginGroups };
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
  // Until they sign in, the address is all that says who they are.
  const isRenamed = before.managed && !before.personId && email && (await isFree(email));
  const changes = { role, personId, scimUserId, loginGroups, ...(isRenamed && { email }) };
  const isSame = role === before.role && String(loginGroups) === String(before.loginGroups);
  if (isSame && personId === before.personId && !isRenamed) return;
  await manager.update(Member, { tenantId, id: before.id }, changes);
  return record('member.updated', { ...before, ...changes });
}

/** The addresses that name this user and no other. */
async function addressesHeldBy(tx: TenantTransaction, user: ScimUser | null): Promise<string[]> {
  const held: string[] = [];
  for (const address of user ? addressesOfUser(user) : [])
    if ((await userAt(tx, address))?.id === user?.id) held.push(address);
  return held;
}

/** Makes a person's membership what the provider says. `byScim` records it, if no login is the cause. */
export async function syncMember(
  tx: KeyedTransaction,
  person: Person,
  settings: LoginSettings,
  byScim?: Recorder,
): Promise<void> {
  const { manager, tenantId } = tx;
  const { id: personId, scimUserId } = person;
  const verified = (person.emailVerified ? person.email : null) ?? undefined;
  const unlinked = { tenantId, personId: IsNull() };
  // SCIM's word links only a member that it made, or its token would be a way to become an owner.
  const before =
    (await manager.findOneBy(Member, { tenantId, personId })) ??
    (verified ? await manager.findOneBy(Member, { ...unlinked, email: verified }) : null) ??
    (scimUserId
      ? await manager.findOneBy(Member, { ...unlinked, scimUserId, managed: true })
      : null);
  const user =
    scimUserId && !verified
      ? await manager.findOneBy(ScimUser, { tenantId, id: scimUserId })
      : null;
  const holder = {
    personId,
    scimUserId,
    groups: groupsOf(person),
    email: verified ?? (await addressesHeldBy(tx, user))[0],
    record: byScim ?? recorderOf(tx, tx.keyring, personId),
    cause: byScim ? 'provisioned groups' : 'company login',
  };
  return followGroups(tx, before, holder, settings);
}

/** The same for a provisioned user, as long as no person is linked to their member. */
export async function syncUserMember(
  tx: Recording,
  user: ScimUser,
  groups: readonly string[],
  settings: LoginSettings,
): Promise<void> {
  const { manager, tenantId, record } = tx;
  const unlinked = { tenantId, personId: IsNull() };
  const addresses = await addressesHeldBy(tx, user);
  const before =
    (await manager.findOneBy(Member, { ...unlinked, scimUserId: user.id })) ??
    (await manager.findOneBy(Member, { ...unlinked, scimUserId: IsNull(), email: Any(addresses) }));
  if (!before && (await isOffboarded(tx, addressesOfUser(user)))) return;
  const holder = { personId: null, scimUserId: user.id, groups, email: addresses[0], record };
  return followGroups(tx, before, { ...holder, cause: 'provisioned groups' }, settings);
}
