import { Any, ArrayContains, type FindOptionsWhere } from 'typeorm';
import { addressOf, foldName, personId } from '#libs/auth/identity';
import {
  LoginProvider,
  Offboarded,
  Person,
  ScimUser,
  type TenantTransaction,
} from '#libs/database';

type Names = Pick<ScimUser, 'id' | 'nameKey' | 'email' | 'active'>;

/** The work address first. A userName counts if it is an address. */
export const addressesOfUser = ({ email, nameKey }: Names): string[] =>
  [...new Set([email, addressOf(nameKey)])].filter((address) => typeof address === 'string');

/** Of several, the only active one. */
function theOneOf<User extends Names>(users: readonly User[] = []): User | undefined {
  const choice = users.length > 1 ? users.filter(({ active }) => active) : users;
  return choice.length === 1 ? choice[0] : undefined;
}

const theUser = async (
  { manager, tenantId }: TenantTransaction,
  which: FindOptionsWhere<ScimUser>,
): Promise<ScimUser | undefined> =>
  theOneOf(await manager.findBy(ScimUser, { ...which, tenantId }));

/** An address is its user's by name first. One that several share is nobody's. */
const userAt = async (tx: TenantTransaction, address: string): Promise<ScimUser | undefined> =>
  (await theUser(tx, { nameKey: foldName(address) })) ?? theUser(tx, { email: foldName(address) });

/** By user: the addresses at which `userAt` finds them, and whether any of theirs is offboarded. */
export async function addressesForMembers(
  { manager, tenantId }: TenantTransaction,
  userIds: readonly string[],
): Promise<Map<string, { held: string[]; isBarred: boolean }>> {
  if (userIds.length === 0) return new Map();
  const find = (which: FindOptionsWhere<ScimUser>): Promise<Names[]> =>
    manager.find(ScimUser, {
      select: { tenantId: true, id: true, nameKey: true, email: true, active: true },
      where: { ...which, tenantId },
    });
  const users = await find({ id: Any(userIds) });
  const all = users.flatMap(addressesOfUser);
  const byName = new Map((await find({ nameKey: Any(all) })).map((user) => [user.nameKey, user]));
  const byEmail = new Map<string | null, Names[]>(all.map((address) => [address, []]));
  for (const user of await find({ email: Any(all) })) byEmail.get(user.email)?.push(user);
  const holders = new Map(
    [...byEmail].map(([at, sharing]) => [at, byName.get(at ?? '') ?? theOneOf(sharing)]),
  );
  const offboarded = await manager.findBy(Offboarded, { tenantId, email: Any(all) });
  const barred = new Set(offboarded.map(({ email }) => email));
  return new Map(
    users.map((user) => {
      const own = addressesOfUser(user);
      const held = own.filter((address) => holders.get(address)?.id === user.id);
      return [user.id, { held, isBarred: own.some((address) => barred.has(address)) }];
    }),
  );
}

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
