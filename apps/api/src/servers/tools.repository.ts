import { Tool, ToolChange, type ServerSettings, type TenantTransaction } from '#libs/database';
import type { PinnedTool } from '#libs/policy/engine';
import { pinnedTools } from '#libs/upstreams/servers';
import { cursorAt, nameIn, toPage, type Page } from '../http/paging.js';

export interface ListedTool {
  readonly tool: PinnedTool;
  readonly enabled: boolean;
}

interface ToolFilter {
  readonly server?: string;
  readonly search?: string;
  readonly cursor?: string;
  readonly limit: number;
}

interface Key {
  readonly serverId: string;
  readonly server: string;
  readonly enabled: boolean;
  readonly settings: ServerSettings;
  readonly name: string;
}

/** A page of the registry, by server and name. Only its own definitions are loaded. */
export async function loadToolPage(
  { manager, tenantId }: TenantTransaction,
  { server, search = '', cursor, limit }: ToolFilter,
): Promise<Page<ListedTool>> {
  const keys = await manager.query<Key[]>(
    `SELECT s.id AS "serverId", s.name AS server, s.enabled, s.settings, t.name
     FROM servers s, LATERAL (
       SELECT name FROM tools WHERE tenant_id = $1 AND server_id = s.id
       UNION SELECT name FROM tool_changes WHERE tenant_id = $1 AND server_id = s.id) t,
       LATERAL (SELECT s.name || '/' || t.name AS tool) whole
     WHERE s.tenant_id = $1 AND s.name = coalesce($2, s.name)
       AND strpos(lower(tool), lower($3)) > 0 AND tool COLLATE "C" > $4
     ORDER BY tool COLLATE "C" LIMIT $5`,
    [tenantId, server ?? null, search, nameIn(cursor), limit + 1],
  );
  const { items, nextCursor } = toPage(keys, { limit }, (key) =>
    cursorAt(`${key.server}/${key.name}`),
  );
  if (items.length === 0) return { items: [], nextCursor };

  const where = items.map(({ serverId, name }) => ({ tenantId, serverId, name }));
  const [tools, changes] = [
    await manager.findBy(Tool, where),
    await manager.findBy(ToolChange, where),
  ];
  const listed = items.flatMap(
    ({ serverId: id, server: name, enabled, settings, name: wanted }) => {
      const named = (row: Tool | ToolChange): boolean => row.name === wanted;
      const rows = { tools: tools.filter(named), changes: changes.filter(named) };
      const tool = pinnedTools({ id, name, settings }, rows).get(wanted);
      return tool ? [{ tool, enabled }] : [];
    },
  );
  return { items: listed, nextCursor };
}

export async function definitionBytes({ manager, tenantId }: TenantTransaction): Promise<number> {
  const [{ bytes }] = await manager.query<[{ bytes: number }]>(
    'SELECT coalesce(sum(octet_length(definition)), 0) AS bytes FROM tools WHERE tenant_id = $1',
    [tenantId],
  );
  return bytes;
}
