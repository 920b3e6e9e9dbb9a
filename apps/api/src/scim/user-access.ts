import { Any, ArrayOverlap, IsNull } from 'typeorm';
import { recordEvent } from '#libs/audit';
import { foldName, personId } from '#libs/auth/identity';
import { addressesOfUser, applyGroups, liftOffboarding, linkPeople } from '#libs/auth/logins';
import {
  Issuer,
  LoginProvider,
  Member,
  Offboarded,
  Person,
  raiseVersion,
  ScimUser,
} from '#libs/database';
import type { Removed } from '#libs/upstreams/accounts';
import { Problem } from '../http/problem.js';
import { hasOwnerKey } from '../members/members.repository.js';
import { endAccess, type Leaver } from '../people/offboard.js';
import { idsOf } from '../store/rows.js';
import type { Work } from '../store/tenant-store.js';

/** Without those that are another user's name, or another active user's address. */
async function ownAddresses(
  { manager, tenantId }: Work,
  user: ScimUser,
  candidates: readonly string[],
): Promise<string[]> {
  const own = new Set([user.nameKey]);
  for (const address of candidates) {
    if (own.has(address)) continue;
    const claimants = [
      ...(await manager.findBy(ScimUser, { tenantId, nameKey: address })),
      ...(await manager.find(ScimUser, {
        where: { tenantId, email: address, active: true },
        take: 2,
      })),
    ];
    if (claimants.every(({ id }) => id === user.id)) own.add(address);
  }
  return [...own];
}

/** Who they would be as a caller, had a token named them without any address. */
async function callerIdsOf({ manager, tenantId }: Work, user: ScimUser): Promise<string[]> {
  const issuers = [
    ...(await manager.findBy(Issuer, { tenantId })),
    ...(await manager.findBy(LoginProvider, { tenantId })),
  ];
  const subjects = [user.externalId ?? [], user.attributes.userName].flat();
  return issuers.flatMap(({ issuer }) => subjects.map((sub) => personId(tenantId, issuer, sub)));
}

/** To bar someone, an unverified name is enough. Only those who are another user are spared. */
async function leaverOf(tx: Work, user: ScimUser): Promise<Leaver> {
  const { manager, tenantId } = tx;
  const linked = await linkPeople(tx, user);
  const theirMembers = [
    ...(await manager.findBy(Member, { tenantId, personId: Any(idsOf(linked)) })),
    ...(await manager.findBy(Member, { tenantId, scimUserId: user.id })),
  ];
  const addresses = await ownAddresses(tx, user, [
    ...addressesOfUser(user),
    ...user.formerAddresses,
    ...linked.flatMap(({ email, emailVerified }) =>
      email && emailVerified ? foldName(email) : [],
    ),
    ...theirMembers.map(({ email }) => email),
  ]);
  const isAnothers = async (id: string | null): Promise<boolean> => {
    const other = id && (await manager.findOneBy(Person, { tenantId, id }))?.scimUserId;
    return !!other && other !== user.id && manager.existsBy(ScimUser, { tenantId, id: other });
  };

  const named = [
    ...(await manager.findBy(Person, { tenantId, email: Any(addresses) })),
    ...(await manager.findBy(Person, { tenantId, userName: Any(addresses) })),
  ];
  const people = new Set(idsOf(linked));
  for (const id of [...idsOf(named), ...(await callerIdsOf(tx, user))])
    if (!(await isAnothers(id))) people.add(id);
  const members = new Map<string, Member>();
  for (const member of [
    ...theirMembers,
    ...(await manager.findBy(Member, { tenantId, email: Any(addresses) })),
    ...(await manager.findBy(Member, { tenantId, personId: Any([...people]) })),
  ]) {
    if (await isAnothers(member.personId)) continue;
    members.set(member.id, member);
    if (member.personId) people.add(member.personId);
  }
  const leaver = { addresses, people: [...people], members: [...members.values()] };
  return withoutLastOwner(tx, user, linked, leaver);
}

/**
 * Someone who is known here under another name must not escape offboarding by giving the last
 * owner's address as their own.
 */
async function withoutLastOwner(
  tx: Work,
  { nameKey, attributes }: ScimUser,
  linked: readonly Person[],
  leaver: Leaver,
): Promise<Leaver> {
  const verified = linked.filter(({ emailVerified }) => emailVerified).map(({ email }) => email);
  const isSurelyThem = ({ email, personId }: Member): boolean =>
    [nameKey, ...verified].includes(email) || linked.some(({ id }) => id === personId);
  const spared = leaver.members.filter((one) => one.role === 'owner' && !isSurelyThem(one));
  const isKnown = verified.length > 0 || leaver.members.some(isSurelyThem);
  if (spared.length === 0 || !isKnown || (await hasOwnerKey(tx, idsOf(leaver.members))))
    return leaver;

  const addresses = spared.map(({ email }) => email);
  const reason = `${addresses.join(', ')} was not offboarded with ${attributes.userName}, who has or had that address, as no owner would be left`;
  await recordEvent(tx, tx.keyring, {
    type: 'request.refused',
    actor: null,
    outcome: 'refused',
    detail: { app: 'api', code: 'last_owner', count: 1, reason },
  });
  return {
    addresses: leaver.addresses.filter((address) => !addresses.includes(address)),
    people: leaver.people.filter((id) => spared.every(({ personId }) => personId !== id)),
    members: leaver.members.filter((member) => !spared.includes(member)),
  };
}

/** Offboards everyone who is this user. Returns the accounts to revoke once it is committed. */
export async function deactivate(tx: Work, user: ScimUser, how: string): Promise<Removed[]> {
  const { manager, tenantId } = tx;
  const leaver = await leaverOf(tx, user);
  const source = { scimUserId: user.id, externalId: user.externalId };
  const { removed, ...ended } = await endAccess(tx, leaver, source).catch((error: unknown) => {
    if (!(error instanceof Problem && error.code === 'last_owner')) throw error;
    throw new Problem(
      'last_owner',
      `${user.attributes.userName} is the last owner of this Gatehouse tenant, so nothing was changed. Make someone else an owner there, with a key that never expires, and try again.`,
    );
  });
  const email = addressesOfUser(user).find((own) => leaver.addresses.includes(own)) ?? user.nameKey;
  const reason = `${how} by the identity provider`;
  await tx.record('person.offboarded', { email, ...ended, reason });
  // Ending a login has raised it already. For a user who never had anything, no proxy has to reload.
  const isNews = [ended.agents, ended.approvals, removed].some(({ length }) => length > 0);
  // A trusted issuer's people leave no row, so any user may be one of them.
  if (isNews || (await manager.existsBy(Issuer, { tenantId, markedBy: IsNull() })))
    await raiseVersion(tx);
  return removed;
}

/** Lifts what the provider barred, but not what an admin did. Nothing that was ended comes back. */
export async function activate(tx: Work, user: ScimUser): Promise<void> {
  const { manager, tenantId } = tx;
  const people = idsOf(await linkPeople(tx, user));
  const addresses = await ownAddresses(tx, user, addressesOfUser(user));
  const found = [
    ...(await manager.findBy(Offboarded, { tenantId, scimUserId: user.id })),
    ...(await manager.findBy(Offboarded, { tenantId, email: Any(addresses) })),
  ];
  // The provider may have deleted them, and now brings them back under another name.
  const sameIds = [
    ...(people.length > 0 ? [{ personIds: ArrayOverlap(people) }] : []),
    ...(user.externalId === null ? [] : [{ externalId: user.externalId }]),
  ].map((ids) => ({ tenantId, byAdmin: false, ...ids }));
  for (const row of sameIds.length > 0 ? await manager.findBy(Offboarded, sameIds) : [])
    if (!(await manager.existsBy(ScimUser, { tenantId, id: row.scimUserId ?? user.id })))
      found.push(row);

  const barred = [...new Map(found.map((row) => [row.email, row])).values()];
  for (const { email, byAdmin } of barred)
    if (byAdmin) await manager.update(Offboarded, { tenantId, email }, { scimUserId: null });
    else
      await tx.record('person.reinstated', { email, reason: 'activated by the identity provider' });
  const lifted = barred.filter(({ byAdmin }) => !byAdmin);
  if (lifted.length > 0) {
    await liftOffboarding(tx, lifted);
    await raiseVersion(tx);
  }
  await applyGroups(tx, [user.id]);
}
