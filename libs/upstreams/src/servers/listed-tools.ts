import type { TenantTransaction } from '#libs/database';
import type { ToolDefinition } from '#libs/mcp';

/**
 * Notes which pins Gatehouse's own listing of a server has. That listing also settles whether a pin
 * of unknown origin is dynamic. Says whether the proxies must know.
 */
export async function noteListed(
  { manager, tenantId }: TenantTransaction,
  serverId: string,
  offered: readonly ToolDefinition[],
): Promise<boolean> {
  const values = [tenantId, serverId, offered.map(({ name }) => name)];
  for (const table of ['tools', 'tool_changes'])
    await manager.query(
      `UPDATE ${table} SET dynamic = name <> ALL ($3)
       WHERE tenant_id = $1 AND server_id = $2 AND dynamic IS NULL`,
      values,
    );
  const [, changed] = await manager.query<[unknown, number]>(
    `UPDATE tools SET listed = NOT listed
     WHERE tenant_id = $1 AND server_id = $2 AND listed <> (name = ANY ($3))`,
    values,
  );
  return changed > 0;
}

/**
 * Forgets the tools that a server has dropped, and gives the names of those that were pinned. A
 * listing without a dynamic tool says nothing about it, so its pin stays. Call `noteListed` first.
 */
export async function forgetDropped(
  { manager, tenantId }: TenantTransaction,
  serverId: string,
  offered: readonly ToolDefinition[],
): Promise<string[]> {
  const values = [tenantId, serverId, offered.map(({ name }) => name)];
  const missing = 'tenant_id = $1 AND server_id = $2 AND name <> ALL ($3)';
  // A change to a pin goes, as nothing else could undo it: a session that still meets it notes it again.
  await manager.query(
    `DELETE FROM tool_changes WHERE ${missing}
       AND (NOT dynamic OR noticed_at < now() - interval '1 day'
            OR name IN (SELECT name FROM tools WHERE ${missing}))`,
    values,
  );
  const [removed] = await manager.query<[{ name: string }[], number]>(
    `DELETE FROM tools WHERE ${missing} AND NOT dynamic RETURNING name`,
    values,
  );
  return removed.map(({ name }) => name);
}
