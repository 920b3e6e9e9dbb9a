import type { ScimGroup, ScimRow, ScimUser, TenantTransaction } from '#libs/database';
import { Projection, type ScimQuery } from './protocol/query.js';
import { GROUP, USER, type ResourceType } from './protocol/schemas.js';
import type { Resource } from './protocol/values.js';
import type { ScimClient } from './scim-access.js';
import { membershipsOf } from './scim.repository.js';

type Views<Row> = (
  tx: TenantTransaction,
  client: ScimClient,
  query: ScimQuery,
  rows: readonly Row[],
) => Promise<Resource[]>;

const viewsOf =
  <Row extends ScimRow>(
    type: ResourceType,
    related: 'members' | 'groups',
    attributesOf: (row: Row) => object,
  ): Views<Row> =>
  async (tx, { base }, query, rows) => {
    const projection = new Projection(type, query);
    const lists = projection.includes(related) ? await membershipsOf(tx, related, rows) : undefined;
    const { name, schema, extension } = type;
    return rows.map((row) => {
      const attributes = attributesOf(row);
      return projection.of({
        schemas: extension && extension.id in attributes ? [schema.id, extension.id] : [schema.id],
        id: row.id,
        ...attributes,
        [related]: lists?.get(row.id),
        meta: {
          resourceType: name,
          created: row.createdAt.toISOString(),
          lastModified: row.updatedAt.toISOString(),
          location: `${base}/${name}s/${row.id}`,
        },
      });
    });
  };

export const groupAttributes = ({ displayName, externalId }: ScimGroup): Resource => ({
  displayName,
  externalId: externalId ?? undefined,
});

export const userViews = viewsOf<ScimUser>(USER, 'groups', ({ attributes }) => attributes);
export const groupViews = viewsOf(GROUP, 'members', groupAttributes);
