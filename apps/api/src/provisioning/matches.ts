import { Any, ArrayOverlap, Raw, type FindOptionsWhere } from 'typeorm';
import { addressesOfUser } from '#libs/auth/logins';
import { Offboarded, type Person, type ScimUser, type TenantTransaction } from '#libs/database';

/** Users who match nobody who has signed in. */
export const unmatchedUsers = (tenantId: string): FindOptionsWhere<ScimUser> => ({
  tenantId,
  id: Raw(
    (id) =>
      `NOT EXISTS (SELECT FROM people p WHERE p.tenant_id = :tenantId AND p.scim_user_id = ${id})`,
    { tenantId },
  ),
});

/** People who can sign in at the present provider, and whom no user matches. */
export const unmatchedPeople = (tenantId: string): FindOptionsWhere<Person> => ({
  tenantId,
  issuer: Raw(
    (issuer) =>
      `${issuer} = (SELECT l.issuer FROM login_providers l WHERE l.tenant_id = :tenantId)`,
    { tenantId },
  ),
  scimUserId: Raw(
    (id) => `NOT EXISTS (SELECT FROM scim_users u WHERE u.tenant_id = :tenantId AND u.id = ${id})`,
    { tenantId },
  ),
  id: Raw(
    (id) => `NOT EXISTS (SELECT FROM offboarded o, unnest(o.person_ids) barred
      WHERE o.tenant_id = :tenantId AND barred = ${id})`,
    { tenantId },
  ),
});

/** The ids of the users whom an admin has offboarded, by an address or as one of these people. */
export async function offboardedByAdmin(
  { manager, tenantId }: TenantTransaction,
  users: readonly ScimUser[],
  people: readonly Person[],
): Promise<Set<string | null>> {
  const rows = await manager.findBy(Offboarded, [
    { tenantId, byAdmin: true, email: Any(users.flatMap(addressesOfUser)) },
    { tenantId, byAdmin: true, personIds: ArrayOverlap(people.map(({ id }) => id)) },
  ]);
  const barred = new Set(rows.flatMap(({ email, personIds }) => [email, ...personIds]));
  return new Set([
    ...users
      .filter((user) => addressesOfUser(user).some((at) => barred.has(at)))
      .map(({ id }) => id),
    ...people.filter(({ id }) => barred.has(id)).map(({ scimUserId }) => scimUserId),
  ]);
}
