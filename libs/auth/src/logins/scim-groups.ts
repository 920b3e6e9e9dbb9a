import { isDeepStrictEqual } from 'node:util';
import { Any, IsNull, Not } from 'typeorm';
import {
  Login,
  LoginProvider,
  Member,
  Person,
  raiseVersion,
  ScimGroup,
  ScimUser,
  type LoginSettings,
  type TenantTransaction,
} from '#libs/database';
import { groupsOf, groupsOfUsers, namesOfGroup, withScimGroups } from './groups.js';
import { mappedOf, rightsOf } from './identity.js';
import { syncMembers, type Recording } from './membership.js';

function givesMembership(groups: readonly string[], settings: LoginSettings): boolean {
  const { memberRole, approverGroups } = rightsOf(groups, settings);
  return memberRole !== undefined || approverGroups.length > 0;
}

const roleGroupsOf = (person: Person, settings: LoginSettings): string[] =>
  mappedOf(groupsOf(person), settings)
    .filter((group) => settings.groups[group]?.roles?.length)
    .sort();

async function saveGroups(
  { manager, tenantId }: TenantTransaction,
  people: readonly Person[],
): Promise<void> {
  if (people.length === 0) return;
  const rows = people.map(({ id, scimGroups, withdrawnGroups }) => [
    id,
    { scimGroups, withdrawnGroups },
  ]);
  await manager.query(
    `UPDATE people p SET (scim_groups, withdrawn_groups, groups_changed_at) = (
       SELECT "scimGroups", "withdrawnGroups", now()
       FROM jsonb_to_record($2::jsonb -> p.id::text) AS x("scimGroups" text[], "withdrawnGroups" text[]))
     WHERE tenant_id = $1 AND id = ANY($3)`,
    [tenantId, JSON.stringify(Object.fromEntries(rows)), people.map(({ id }) => id)],
  );
}

/** Brings the people who are these users up to date. Proxies reload only if a caller's roles may change. */
async function updatePeople(
  tx: TenantTransaction,
  userIds: readonly string[],
  settings: LoginSettings,
): Promise<void> {
  const { manager, tenantId } = tx;
  const people = await manager.findBy(Person, { tenantId, scimUserId: Any(userIds) });
  if (people.length === 0) return;
  const groups = await groupsOfUsers(
    tx,
    people.flatMap(({ scimUserId }) => scimUserId ?? []),
  );
  const changed: Person[] = [];
  const callers: string[] = [];
  for (const before of people) {
    const names = groups.get(before.scimUserId ?? '') ?? [];
    if (isDeepStrictEqual(names, before.scimGroups)) continue;
    const person = { ...before, ...withScimGroups(before, names) };
    changed.push(person);
    if (!isDeepStrictEqual(roleGroupsOf(before, settings), roleGroupsOf(person, settings)))
      callers.push(person.id);
  }
  await saveGroups(tx, changed);
  if (callers.length > 0 && (await manager.existsBy(Login, { tenantId, personId: Any(callers) })))
    await raiseVersion(tx);
}

/** Which of these people are offboarded, and which have a member or a login. */
async function standingOf(
  { manager, tenantId }: TenantTransaction,
  people: readonly Person[],
): Promise<Record<'barred' | 'present', Set<string>>> {
  const [{ barred, present }] = await manager.query<[Record<'barred' | 'present', string[]>]>(
    `SELECT ARRAY(SELECT id FROM offboarded, unnest(person_ids) id
         WHERE tenant_id = $1 AND id = ANY($2)) AS barred,
       ARRAY(SELECT person_id FROM members WHERE tenant_id = $1 AND person_id = ANY($2)
         UNION SELECT person_id FROM logins WHERE tenant_id = $1 AND person_id = ANY($2)) AS present`,
    [tenantId, people.map(({ id }) => id)],
  );
  return { barred: new Set(barred), present: new Set(present) };
}

async function updateMembers(
  tx: Recording,
  userIds: readonly string[],
  { issuer, settings }: LoginProvider,
): Promise<void> {
  const { manager, tenantId } = tx;
  const active = await manager.find(ScimUser, {
    select: { id: true },
    where: { tenantId, id: Any(userIds), active: true },
  });
  const ids = active.map(({ id }) => id);
  const users = await groupsOfUsers(tx, ids);
  const matched = await manager.findBy(Person, { tenantId, issuer, scimUserId: Any(ids) });
  const { barred, present } = matched.length > 0 ? await standingOf(tx, matched) : {};
  for (const { id, scimUserId } of matched) if (barred?.has(id)) users.delete(scimUserId ?? '');
  // Without a login, their token's groups are too old to make a member.
  const people = matched.filter(({ id }) => present?.has(id));
  await syncMembers(tx, { people, users }, settings, tx.record);
}

/** Makes these users' rights follow their groups. `changed` names the groups, if only some changed. */
export async function applyGroups(
  tx: Recording,
  users: readonly string[],
  changed?: readonly string[],
): Promise<void> {
  const userIds = [...new Set(users)];
  const provider = await tx.manager.findOneBy(LoginProvider, { tenantId: tx.tenantId });
  if (!provider || userIds.length === 0) return;
  const { settings } = provider;
  await updatePeople(tx, userIds, settings);
  if (givesMembership(changed ?? Object.keys(settings.groups), settings))
    await updateMembers(tx, userIds, provider);
}

/** After a change of the settings: for the users to whom groups gave something, or do so now. */
export async function applyMapping(tx: Recording, provider: LoginProvider): Promise<void> {
  const { manager, tenantId } = tx;
  const groups = (await manager.findBy(ScimGroup, { tenantId })).filter((group) =>
    givesMembership(namesOfGroup(group), provider.settings),
  );
  const [{ ids }] = await manager.query<[{ ids: string[] }]>(
    `SELECT ARRAY(SELECT user_id FROM scim_memberships WHERE tenant_id = $1 AND group_id = ANY($2)
       UNION SELECT scim_user_id FROM members WHERE tenant_id = $1 AND scim_user_id IS NOT NULL) AS ids`,
    [tenantId, groups.map(({ id }) => id)],
  );
  await updateMembers(tx, ids, provider);
}

/** Leaves people with their tokens' groups alone. Those who were offboarded stay so. */
export async function forgetProvisioned(tx: Recording): Promise<void> {
  const { manager, tenantId } = tx;
  const provisioned = { tenantId, scimUserId: Not(IsNull()) };
  const people = (await manager.findBy(Person, provisioned)).map((before) => {
    const vouched = new Set(before.groups);
    const lost = before.scimGroups.filter((group) => !vouched.has(group));
    return { ...before, ...withScimGroups({ ...before, scimGroups: lost }, []), scimUserId: null };
  });
  await saveGroups(tx, people);
  await manager.update(Person, provisioned, { scimUserId: null });
  await manager.delete(ScimGroup, { tenantId });

  const settings = (await manager.findOneBy(LoginProvider, { tenantId }))?.settings;
  const members = await manager.findBy(Member, { tenantId });
  const linked = new Set(members.map(({ personId }) => personId));
  const users = new Map<string, string[]>();
  for (const { personId, scimUserId } of members)
    if (scimUserId && !personId) users.set(scimUserId, []);
  const followers = { people: people.filter(({ id }) => linked.has(id)), users };
  if (settings) await syncMembers(tx, followers, settings, tx.record);
  await manager.update(Member, provisioned, { scimUserId: null });
  await manager.delete(ScimUser, { tenantId });
}
