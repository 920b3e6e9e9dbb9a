import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { ScimUser } from '#libs/database';
import { Accounts, type Removed } from '#libs/upstreams/accounts';
import { keyOf, newRow, rowById } from '../store/rows.js';
import type { Work } from '../store/tenant-store.js';
import { readOperations } from './protocol/operations.js';
import { patch } from './protocol/patch.js';
import { listResponse, type ScimQuery } from './protocol/query.js';
import { USER } from './protocol/schemas.js';
import { readResource, type Resource } from './protocol/values.js';
import { ScimAccess, type ScimClient } from './scim-access.js';
import { nextOrdinal, requireFreeName, search, USERS } from './scim.repository.js';
import { activate, deactivate } from './user-access.js';
import { userColumns } from './user-row.js';
import { userViews } from './views.js';

type Summary = Pick<ScimUser, 'id' | 'email' | 'externalId' | 'active'> & { userName: string };

/** What the audit log keeps of a user, which is all that their access depends on. */
const summaryOf = ({ id, attributes, email, externalId, active }: ScimUser): Summary => ({
  id,
  userName: attributes.userName,
  email,
  externalId,
  active,
});

const changedIn = (before: Resource, after: Resource): string[] =>
  Object.keys({ ...before, ...after }).filter(
    (name) => !isDeepStrictEqual(before[name], after[name]),
  );

@Injectable()
export class UsersService {
  constructor(
    private readonly access: ScimAccess,
    private readonly accounts: Accounts,
  ) {}

  list(client: ScimClient, query: ScimQuery): Promise<Resource> {
    return this.access.read(client, async (tx) => {
      const { rows, total } = await search(tx, USERS, query);
      return listResponse(await userViews(tx, client, query, rows), total, query.startIndex);
    });
  }

  get(client: ScimClient, query: ScimQuery, id: string): Promise<Resource> {
    return this.access.read(client, async (tx) => {
      const [view] = await userViews(tx, client, query, [await rowById(tx, ScimUser, id, 'user')]);
      return { ...view };
    });
  }

  add(client: ScimClient, query: ScimQuery, body: unknown): Promise<Resource> {
    const columns = userColumns(readResource(USER, body));
    return this.save(client, query, async (tx) => {
      const user = { ...newRow(tx), ...columns, ordinal: await nextOrdinal(tx, USERS) };
      await requireFreeName(tx, USERS, user);
      await tx.manager.insert(ScimUser, user);
      await tx.record('scim_user.created', { user: summaryOf(user) });
      return { user, accessChanges: true };
    });
  }

  replace(client: ScimClient, query: ScimQuery, id: string, body: unknown): Promise<Resource> {
    const resource = readResource(USER, body);
    return this.update(client, query, id, () => resource);
  }

  patch(client: ScimClient, query: ScimQuery, id: string, body: unknown): Promise<Resource> {
    const operations = readOperations(USER, body);
    return this.update(client, query, id, ({ attributes }) => patch(USER, attributes, operations));
  }

  async remove(client: ScimClient, id: string): Promise<void> {
    const removed = await this.access.change(client, async (tx) => {
      const user = await rowById(tx, ScimUser, id, 'user');
      await tx.record('scim_user.removed', { user: summaryOf(user) });
      const accounts = user.active ? await deactivate(tx, user, 'deleted') : [];
      await tx.manager.delete(ScimUser, keyOf(user));
      return accounts;
    });
    void this.accounts.revoke(removed);
  }

  private update(
    client: ScimClient,
    query: ScimQuery,
    id: string,
    edit: (before: ScimUser) => Resource,
  ): Promise<Resource> {
    return this.save(client, query, async (tx) => {
      const before = await rowById(tx, ScimUser, id, 'user');
      const columns = userColumns(edit(before), before);
      const changed = changedIn(before.attributes, columns.attributes);
      if (changed.length === 0) return { user: before, accessChanges: false };
      const user = { ...before, ...columns };
      await requireFreeName(tx, USERS, user);
      await tx.manager.update(ScimUser, keyOf(user), columns);
      const [was, is] = [summaryOf(before), summaryOf(user)];
      await tx.record('scim_user.updated', { user: is, before: was, changed });
      return { user, accessChanges: !isDeepStrictEqual(was, is) };
    });
  }

  /** Access follows in the same transaction, so it has changed when the provider gets its answer. */
  private async save(
    client: ScimClient,
    query: ScimQuery,
    write: (tx: Work) => Promise<{ user: ScimUser; accessChanges: boolean }>,
  ): Promise<Resource> {
    let removed: Removed[] = [];
    const [view] = await this.access.change(client, async (tx) => {
      const { user, accessChanges } = await write(tx);
      if (accessChanges && user.active) await activate(tx, user);
      else if (accessChanges) removed = await deactivate(tx, user, 'deactivated');
      return userViews(tx, client, query, [user]);
    });
    void this.accounts.revoke(removed);
    return { ...view };
  }
}
