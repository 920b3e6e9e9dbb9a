import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { foldName } from '#libs/auth/identity';
import { applyGroups, namesOfGroup } from '#libs/auth/logins';
import { isObject } from '#libs/base/json';
import { ScimGroup } from '#libs/database';
import { keyOf, newRow, rowById } from '../store/rows.js';
import type { Work } from '../store/tenant-store.js';
import { exactly, memberChangesOf, type MemberChanges } from './protocol/members.js';
import { readOperations, type Operation } from './protocol/operations.js';
import { patch } from './protocol/patch.js';
import { listResponse, type ScimQuery } from './protocol/query.js';
import { GROUP } from './protocol/schemas.js';
import {
  fieldOf,
  identifierOf,
  readResource,
  requiredName,
  type Resource,
} from './protocol/values.js';
import { ScimAccess, type ScimClient } from './scim-access.js';
import {
  changeMembers,
  GROUPS,
  memberIdsOf,
  nextOrdinal,
  requireFreeName,
  search,
} from './scim.repository.js';
import { groupAttributes, groupViews } from './views.js';

type Columns = Pick<ScimGroup, 'displayName' | 'nameKey' | 'externalId' | 'updatedAt'>;

const USERS_PER_EVENT = 1000;

const summaryOf = ({
  id,
  displayName,
  externalId,
}: ScimGroup): { id: string; name: string; externalId: string | null } => ({
  id,
  name: displayName,
  externalId,
});

function columnsOf(resource: Resource): Columns {
  const displayName = requiredName(resource, 'displayName');
  const externalId = identifierOf(resource, 'externalId');
  return { displayName, nameKey: foldName(displayName), externalId, updatedAt: new Date() };
}

/** The members are read apart, since they may be as many as the tenant has users. */
function readGroup(body: unknown): [Columns, MemberChanges] {
  const rest = isObject(body)
    ? Object.fromEntries(Object.entries(body).filter(([name]) => !/^members$/i.test(name)))
    : body;
  return [columnsOf(readResource(GROUP, rest)), exactly(fieldOf(body, 'members'))];
}

async function setMembers(
  tx: Work,
  group: ScimGroup,
  changes: MemberChanges,
): Promise<readonly string[]> {
  const { added, removed } = await changeMembers(tx, group.id, changes);
  for (let at = 0; at < Math.max(added.length, removed.length); at += USERS_PER_EVENT)
    await tx.record('scim_group.members_changed', {
      group: summaryOf(group),
      addedUsers: added.slice(at, at + USERS_PER_EVENT),
      removedUsers: removed.slice(at, at + USERS_PER_EVENT),
    });
  return [...added, ...removed];
}

async function update(
  tx: Work,
  before: ScimGroup,
  columns: Columns,
  changes: MemberChanges,
): Promise<void> {
  const group = { ...before, ...columns };
  const isRenamed = !isDeepStrictEqual(summaryOf(before), summaryOf(group));
  if (isRenamed) {
    await requireFreeName(tx, GROUPS, group);
    await tx.record('scim_group.updated', { group: summaryOf(group), before: summaryOf(before) });
  }
  const moved = await setMembers(tx, group, changes);
  if (!isRenamed && moved.length === 0) return;
  await tx.manager.update(ScimGroup, keyOf(group), columns);
  const users = isRenamed ? [...moved, ...(await memberIdsOf(tx, group.id))] : moved;
  await applyGroups(tx, users, [before, group].flatMap(namesOfGroup));
}

@Injectable()
export class GroupsService {
  constructor(private readonly access: ScimAccess) {}

  list(client: ScimClient, query: ScimQuery): Promise<Resource> {
    return this.access.read(client, async (tx) => {
      const { rows, total } = await search(tx, GROUPS, query);
      return listResponse(await groupViews(tx, client, query, rows), total, query.startIndex);
    });
  }

  get(client: ScimClient, query: ScimQuery, id: string): Promise<Resource> {
    return this.access.read(client, async (tx) => {
      const group = await rowById(tx, ScimGroup, id, 'group');
      const [view] = await groupViews(tx, client, query, [group]);
      return { ...view };
    });
  }

  async add(client: ScimClient, query: ScimQuery, body: unknown): Promise<Resource> {
    const [columns, members] = readGroup(body);
    const id = await this.access.change(client, async (tx) => {
      const group = { ...newRow(tx), ...columns, ordinal: await nextOrdinal(tx, GROUPS) };
      await requireFreeName(tx, GROUPS, group);
      await tx.manager.insert(ScimGroup, group);
      await tx.record('scim_group.created', { group: summaryOf(group) });
      await applyGroups(tx, await setMembers(tx, group, members), namesOfGroup(group));
      return group.id;
    });
    return this.get(client, query, id);
  }

  async replace(
    client: ScimClient,
    query: ScimQuery,
    id: string,
    body: unknown,
  ): Promise<Resource> {
    const [columns, members] = readGroup(body);
    await this.access.change(client, async (tx) =>
      update(tx, await rowById(tx, ScimGroup, id, 'group'), columns, members),
    );
    return this.get(client, query, id);
  }

  async patch(client: ScimClient, id: string, body: unknown): Promise<void> {
    const operations = readOperations(GROUP, body);
    const isOfMembers = ({ attribute }: Operation): boolean => attribute.name === 'members';
    const members = memberChangesOf(operations.filter(isOfMembers));
    const others = operations.filter((operation) => !isOfMembers(operation));
    await this.access.change(client, async (tx) => {
      const before = await rowById(tx, ScimGroup, id, 'group');
      return update(tx, before, columnsOf(patch(GROUP, groupAttributes(before), others)), members);
    });
  }

  remove(client: ScimClient, id: string): Promise<void> {
    return this.access.change(client, async (tx) => {
      const group = await rowById(tx, ScimGroup, id, 'group');
      const users = await setMembers(tx, group, exactly([]));
      await tx.manager.delete(ScimGroup, keyOf(group));
      await tx.record('scim_group.removed', { group: summaryOf(group) });
      await applyGroups(tx, users, namesOfGroup(group));
    });
  }
}
