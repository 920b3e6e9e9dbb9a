import { Any } from 'typeorm';
import { validate as isUuid } from 'uuid';
import { SCIM_LIMITS } from '#libs/auth/logins';
import { ScimGroup, ScimUser, type ScimRow, type TenantTransaction } from '#libs/database';
import { Problem } from '../http/problem.js';
import { filterSql, GROUP_SCOPE, USER_SCOPE, type Scope } from './filter-sql.js';
import { ScimError } from './protocol/error.js';
import { parseFilter } from './protocol/filter.js';
import type { MemberChanges } from './protocol/members.js';
import type { ScimQuery } from './protocol/query.js';

interface Table<Row> {
  readonly entity: new () => Row;
  readonly table: string;
  readonly scope: Scope;
  readonly what: string;
  /** The attribute that is unique. */
  readonly name: string;
  readonly limit: number;
}

export const USERS: Table<ScimUser> = {
  entity: ScimUser,
  table: 'scim_users',
  scope: USER_SCOPE,
  what: 'users',
  name: 'userName',
  limit: SCIM_LIMITS.usersPerTenant,
};
export const GROUPS: Table<ScimGroup> = {
  entity: ScimGroup,
  table: 'scim_groups',
  scope: GROUP_SCOPE,
  what: 'groups',
  name: 'displayName',
  limit: SCIM_LIMITS.groupsPerTenant,
};

export async function search<Row extends ScimRow>(
  { manager, tenantId }: TenantTransaction,
  { entity, table, scope }: Table<Row>,
  { filter, startIndex, count }: ScimQuery,
): Promise<{ rows: Row[]; total: number }> {
  const parameters: unknown[] = [tenantId, count, startIndex - 1];
  const condition =
    filter === undefined ? 'true' : filterSql(parseFilter(filter), scope, parameters);
  // Materialized, or the planner may walk the whole order in search of one name.
  const [{ total, ids }] = await manager.query<[{ total: number; ids: string[] }]>(
    `WITH found AS MATERIALIZED (
       SELECT id, ordinal FROM ${table} r WHERE r.tenant_id = $1 AND ${condition})
     SELECT (SELECT count(*)::int FROM found) AS total,
       ARRAY(SELECT id FROM found ORDER BY ordinal LIMIT $2 OFFSET $3) AS ids`,
    parameters,
  );
  const rows = await manager.findBy<ScimRow>(entity, { tenantId, id: Any(ids) });
  return { rows: rows.sort((one, other) => one.ordinal - other.ordinal) as Row[], total };
}

export async function requireFreeName(
  { manager, tenantId }: TenantTransaction,
  { entity, what, name }: Table<ScimRow>,
  { id, nameKey }: ScimRow,
): Promise<void> {
  const holder = await manager.findOneBy(entity, { tenantId, nameKey });
  if (holder && holder.id !== id)
    throw new ScimError('uniqueness', `One of the ${what} has the ${name} ${nameKey} already.`);
}

/** Throws if the tenant is at its limit. */
export async function nextOrdinal(
  { manager, tenantId }: TenantTransaction,
  { entity, table, what, limit }: Table<ScimRow>,
): Promise<number> {
  const [last] = await manager.query<{ ordinal: number }[]>(
    `SELECT ordinal FROM ${table} WHERE tenant_id = $1 ORDER BY ordinal DESC LIMIT 1`,
    [tenantId],
  );
  const ordinal = (last?.ordinal ?? 0) + 1;
  if (ordinal > limit && (await manager.countBy(entity, { tenantId })) >= limit)
    throw new Problem('limit_reached', `A tenant can have at most ${limit} provisioned ${what}.`);
  return ordinal;
}

const SIDES = {
  members: ['group_id', 'user_id', 'scim_users', "attributes ->> 'userName'"],
  groups: ['user_id', 'group_id', 'scim_groups', 'display_name'],
} as const;

interface Reference {
  readonly value: string;
  readonly display: string;
}

/** The members of each of these groups, or the groups of each of these users. */
export async function membershipsOf(
  { manager, tenantId }: TenantTransaction,
  attribute: keyof typeof SIDES,
  rows: readonly ScimRow[],
): Promise<Map<string, Reference[]>> {
  const [own, other, table, display] = SIDES[attribute];
  const limit = SCIM_LIMITS.membershipsPerAnswer;
  const lists = new Map<string, Reference[]>(rows.map(({ id }) => [id, []]));
  const found = await manager.query<(Reference & { id: string })[]>(
    `SELECT ${own} AS id, ${other} AS value,
       (SELECT ${display} FROM ${table} WHERE tenant_id = $1 AND id = m.${other}) AS display
     FROM scim_memberships m WHERE tenant_id = $1 AND ${own} = ANY($2) LIMIT $3`,
    [tenantId, [...lists.keys()], limit + 1],
  );
  if (found.length > limit)
    throw new ScimError(
      'tooMany',
      `An answer can list at most ${limit} ${attribute}. Lower count, or add excludedAttributes=${attribute}.`,
    );
  for (const { id, ...reference } of found) lists.get(id)?.push(reference);
  return lists;
}

export async function memberIdsOf(
  { manager, tenantId }: TenantTransaction,
  groupId: string,
): Promise<string[]> {
  const [{ ids }] = await manager.query<[{ ids: string[] }]>(
    'SELECT ARRAY(SELECT user_id FROM scim_memberships WHERE tenant_id = $1 AND group_id = $2) AS ids',
    [tenantId, groupId],
  );
  return ids;
}

async function requireUsers(
  { manager, tenantId }: TenantTransaction,
  ids: readonly string[],
): Promise<void> {
  const found = await manager.query<{ id: string }[]>(
    'SELECT id FROM scim_users WHERE tenant_id = $1 AND id = ANY($2)',
    [tenantId, ids.filter((id) => isUuid(id))],
  );
  const known = new Set(found.map(({ id }) => id));
  const unknown = ids.find((id) => !known.has(id));
  if (unknown !== undefined)
    throw new ScimError(
      'invalidValue',
      `No user has the id ${unknown}. A member must be a user, and not a group.`,
    );
}

/** Returns the users for whom it made a difference. */
export async function changeMembers(
  tx: TenantTransaction,
  groupId: string,
  { replacesAll, added, removed }: MemberChanges,
): Promise<{ added: string[]; removed: string[] }> {
  const run = async (sql: string, userIds: readonly string[]): Promise<string[]> => {
    if (userIds.length === 0) return [];
    const [{ ids }] = await tx.manager.query<[{ ids: string[] }]>(
      `WITH changed AS (${sql} RETURNING user_id) SELECT ARRAY(SELECT user_id FROM changed) AS ids`,
      [tx.tenantId, groupId, userIds],
    );
    return ids;
  };
  const present = new Set(replacesAll ? await memberIdsOf(tx, groupId) : []);
  const joining = [...added].filter((id) => !present.has(id));
  await requireUsers(tx, joining);
  return {
    removed: await run(
      'DELETE FROM scim_memberships WHERE tenant_id = $1 AND group_id = $2 AND user_id = ANY($3)',
      [...(replacesAll ? present : removed)].filter((id) => isUuid(id) && !added.has(id)),
    ),
    added: await run(
      'INSERT INTO scim_memberships SELECT $1, $2, unnest($3::uuid[]) ON CONFLICT DO NOTHING',
      joining,
    ),
  };
}
