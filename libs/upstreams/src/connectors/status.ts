import { recorderOf } from '#libs/audit';
import { ConnectorSocket, type TenantTransaction } from '#libs/database';
import type { Keyring } from '#libs/keyring';

/** How often a proxy confirms its sockets. */
export const HEARTBEAT_MS = 5000;
/** After this long without a confirmation, a socket counts as closed and a connector as gone. */
export const SILENCE_MS = 3 * HEARTBEAT_MS;

/** By the database's clock alone, and both ways, since that can be set back. */
const isRecent = (column: string): string =>
  `${column} BETWEEN now() - interval '${SILENCE_MS} ms' AND now() + interval '${SILENCE_MS} ms'`;

/** One socket for each connected process. Of two, the older one is at a proxy that it has left. */
export async function liveSockets(
  { manager, tenantId }: TenantTransaction,
  connectorId: string,
): Promise<ConnectorSocket[]> {
  const rows = await manager
    .createQueryBuilder(ConnectorSocket, 'socket')
    .where({ tenantId, connectorId })
    .andWhere(isRecent('seen_at'))
    .orderBy('socket.id')
    .getMany();
  return [...new Map(rows.map((row) => [row.instance, row])).values()];
}

/** Confirms that these connectors have a socket, and gives the ids of those that still exist. */
export async function noteSeen(
  { manager, tenantId }: TenantTransaction,
  connectorIds: readonly string[],
): Promise<Set<string>> {
  // In one order, since several proxies lock the same rows.
  const [rows] = await manager.query<[{ id: string }[]]>(
    `UPDATE connectors SET last_seen_at = now(), connected_since = coalesce(connected_since, now())
     WHERE tenant_id = $1 AND id IN (
       SELECT id FROM connectors WHERE tenant_id = $1 AND id = ANY($2) ORDER BY id FOR NO KEY UPDATE)
     RETURNING id`,
    [tenantId, connectorIds],
  );
  await manager.query(
    `DELETE FROM connector_sockets WHERE tenant_id = $1 AND connector_id = ANY($2) AND NOT ${isRecent('seen_at')}`,
    [tenantId, connectorIds],
  );
  return new Set(rows.map(({ id }) => id));
}

/**
 * Records that a connector has lost its last instance, and gives its name. It does neither if one
 * is back or another worker was first.
 */
export async function noteGone(
  tx: TenantTransaction,
  keyring: Keyring,
  connectorId: string,
): Promise<string | undefined> {
  const [[row]] = await tx.manager.query<[{ name: string; lastSeenAt: Date }[]]>(
    `UPDATE connectors SET connected_since = NULL
     WHERE tenant_id = $1 AND id = $2 AND connected_since IS NOT NULL AND NOT ${isRecent('last_seen_at')}
     RETURNING name, last_seen_at AS "lastSeenAt"`,
    [tx.tenantId, connectorId],
  );
  if (!row) return undefined;
  const record = recorderOf(tx, keyring, null);
  await record('connector.disconnected', {
    connector: { id: connectorId, name: row.name },
    lastSeenAt: row.lastSeenAt.toISOString(),
  });
  return row.name;
}
