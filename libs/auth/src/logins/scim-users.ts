import { Any, ArrayContains, type FindOptionsWhere } from 'typeorm';
import { addressOf, foldName, personId } from '#libs/auth/identity';
import {
  LoginProvider,
  Offboarded,
  Person,
  ScimUser,
  type TenantTransaction,
} from '#libs/database';

/** The work address first. A userName counts if it is an address. */
export const addressesOfUser = ({ email, nameKey }: ScimUser): string[] =>
  [...new Set([email, addressOf(nameKey)])].filter((address) => typeof address === 'string');

/** Of several, the only active one. */
async function theUser(
  { manager, tenantId }: TenantTransaction,
  which: FindOptionsWhere<ScimUser>,
): Promise<ScimUser | undefined> {
  const users = await manager.findBy(ScimUser, { ...which, tenantId });
  const choice = users.length > 1 ? users.filter(({ active }) => active) : users;
  return choice.length === 1 ? choice[0] : undefined;
}

/** An address is its user's by name first. One that several share is nobody's. */
export const userAt = async (
  tx: TenantTransaction,
  address: string,
): Promise<ScimUser | undefined> =>
  (await theUser(tx, { nameKey: foldName(address) })) ?? theUser(tx, { email: foldName(address) });

async function peopleWithId(
  { manager, tenantId }: TenantTransaction,
  issuer: string,
  id: string | null,
): Promise<Person[]> {
  if (id === null) return [];
  return [
    ...(await manager.findBy(Person, { tenantId, id: personId(tenantId, issuer, id) })),
    ...(await manager.findBy(Person, { tenantId, objectId: id, issuer })),
  ];
}

/**
 * The provisioned user that a person is. It gives them groups, so it takes the provider's own id
 * or a verified address. A match outlasts a renaming: only an address that they are signing in
 * with just now counts for more, since the stored one may be someone else's by now.
 */
export async function userOf(
  tx: TenantTransaction,
  person: Person,
  isSigningIn = false,
): Promise<ScimUser | undefined> {
  const { issuer, subject, objectId, email, emailVerified, scimUserId } = person;
  const byId = await theUser(tx, { externalId: Any([subject, objectId ?? subject]) });
  if (byId) return byId;
  const known = scimUserId ? await theUser(tx, { id: scimUserId }) : undefined;
  const asksAddress = email && emailVerified && (isSigningIn || !known);
  const user = (asksAddress ? await userAt(tx, email) : undefined) ?? known;
  const owners = user ? await peopleWithId(tx, issuer, user.externalId) : [];
  return owners.length === 0 || owners.some(({ id }) => id === person.id) ? user : undefined;
}

/** Matches the people who may be this user anew, and returns those who are. */
export async function linkPeople(tx: TenantTransaction, user: ScimUser): Promise<Person[]> {
  const { manager, tenantId } = tx;
  const issuer = (await manager.findOneBy(LoginProvider, { tenantId }))?.issuer;
  if (issuer === undefined) return manager.findBy(Person, { tenantId, scimUserId: user.id });
  const candidates = [
    ...(await manager.findBy(Person, { tenantId, scimUserId: user.id })),
    ...(await peopleWithId(tx, issuer, user.externalId)),
    ...(await manager.findBy(Person, { tenantId, issuer, email: Any(addressesOfUser(user)) })),
  ];
  const linked: Person[] = [];
  for (const person of new Map(candidates.map((one) => [one.id, one])).values()) {
    if ((await userOf(tx, person))?.id !== user.id && person.scimUserId !== user.id) continue;
    await manager.update(Person, { tenantId, id: person.id }, { scimUserId: user.id });
    linked.push({ ...person, scimUserId: user.id });
  }
  return linked;
}

export async function isOffboarded(
  { manager, tenantId }: TenantTransaction,
  addresses: readonly (string | null)[],
  id?: string,
  barredBy: { byAdmin?: boolean } = {},
): Promise<boolean> {
  const email = Any(addresses.filter((address) => address !== null));
  return (
    (await manager.existsBy(Offboarded, { tenantId, email, ...barredBy })) ||
    (id !== undefined && manager.existsBy(Offboarded, { tenantId, personIds: ArrayContains([id]) }))
  );
}
