import type { Person, ScimGroup, TenantTransaction } from '#libs/database';
import { LOGIN_LIMITS } from './limits.js';

const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** What SCIM has said of a person's groups. */
export type ScimGroups = Pick<Person, 'scimGroups' | 'withdrawnGroups'>;

/** A token's groups with SCIM's, and without those that SCIM has since taken the person out of. */
export function combinedGroups(groups: readonly string[], scim: ScimGroups): string[] {
  const withdrawn = new Set(scim.withdrawnGroups);
  return [...new Set([...groups.filter((group) => !withdrawn.has(group)), ...scim.scimGroups])];
}

export const groupsOf = (person: Person): string[] => combinedGroups(person.groups, person);

/** What SCIM has said once it puts the person in these groups, and in no others. */
export function withScimGroups(before: ScimGroups, scimGroups: string[]): ScimGroups {
  const present = new Set(scimGroups);
  const withdrawnGroups = [...new Set([...before.withdrawnGroups, ...before.scimGroups])];
  return { scimGroups, withdrawnGroups: withdrawnGroups.filter((group) => !present.has(group)) };
}

/**
 * The names under which the settings may map a group. A group's own owner can often rename it, so
 * a display name must not pass for the id of another.
 */
export function namesOfGroup({
  displayName,
  externalId,
}: Pick<ScimGroup, 'displayName' | 'externalId'>): string[] {
  if (externalId === null) return [displayName];
  return GUID.test(displayName) ? [externalId] : [displayName, externalId];
}

/** The names of each user's groups, in order. */
export async function groupsOfUsers(
  { manager, tenantId }: TenantTransaction,
  userIds: readonly string[],
): Promise<Map<string, string[]>> {
  const rows = await manager.query<(ScimGroup & { userId: string })[]>(
    `SELECT m.user_id AS "userId", g.display_name AS "displayName", g.external_id AS "externalId"
     FROM scim_memberships m JOIN scim_groups g ON g.tenant_id = $1 AND g.id = m.group_id
     WHERE m.tenant_id = $1 AND m.user_id = ANY($2) ORDER BY g.ordinal`,
    [tenantId, userIds],
  );
  const names = new Map<string, string[]>(userIds.map((id) => [id, []]));
  for (const row of rows) names.get(row.userId)?.push(...namesOfGroup(row));
  return names;
}

/**
 * By person, what SCIM has changed lately. An access token has the groups of the time when it was
 * made, so a proxy needs no older change, however many people there are.
 */
export async function recentGroupChanges({
  manager,
  tenantId,
}: TenantTransaction): Promise<Map<string, ScimGroups>> {
  // Twice a token's life, since clocks differ and one may be in the making.
  const rows = await manager.query<(ScimGroups & { id: string })[]>(
    `SELECT id, scim_groups AS "scimGroups", withdrawn_groups AS "withdrawnGroups" FROM people
     WHERE tenant_id = $1 AND groups_changed_at >
       (SELECT coalesce(confirmed_time(), '-infinity') - $2 * interval '1 millisecond')`,
    [tenantId, 2 * LOGIN_LIMITS.longestRecheckMs],
  );
  return new Map(rows.map((row) => [row.id, row]));
}
