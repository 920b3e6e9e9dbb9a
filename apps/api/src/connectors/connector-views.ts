import { Connector, ConnectorToken, type TenantTransaction } from '#libs/database';
import { isUnexpired, liveSockets } from '#libs/upstreams/connectors';
import { isCommand, type RoutedServer, type Target } from '#libs/upstreams/servers';
import { invalidField } from '../http/problem.js';
import type { ConnectorView } from './connectors.schemas.js';

type Instance = ConnectorView['instances'][number];

const REVOKED =
  'It is revoked, so calls to its servers fail. Rotate its token first, then start an instance with the new one.';

/** For the `connector` field of a server. */
export async function requireConnector(
  { manager, tenantId }: TenantTransaction,
  name: string,
): Promise<Connector> {
  const row = await manager.findOneBy(Connector, { tenantId, name });
  if (row) return row;
  throw invalidField('connector', `there is no connector named ${name}; add it first`);
}

/** It may have been removed while the server was probed. */
export async function confirmConnector(tx: TenantTransaction, target: Target): Promise<void> {
  if (!isCommand(target) && target.connector) await requireConnector(tx, target.connector);
}

export async function usableTokens(
  { manager }: TenantTransaction,
  { tenantId, id: connectorId }: Connector,
): Promise<ConnectorToken[]> {
  const where = { tenantId, connectorId };
  return (await manager.find(ConnectorToken, { where, order: { id: 'ASC' } })).filter(isUnexpired);
}

/** A socket whose token has ended gets no more calls, even if its proxy has yet to close it. */
export async function presenceOf(
  tx: TenantTransaction,
  row: Connector,
): Promise<{ instances: Instance[]; hasToken: boolean }> {
  const tokens = await usableTokens(tx, row);
  const instances = (await liveSockets(tx, row.id)).flatMap((socket) => {
    const { instance: id, version, origins, address, createdAt } = socket;
    const token = tokens.find(({ id }) => id === socket.tokenId);
    if (!token) return [];
    const tokenExpiresAt = token.expiresAt?.toISOString() ?? null;
    return { id, version, origins, address, connectedAt: createdAt.toISOString(), tokenExpiresAt };
  });
  return { instances, hasToken: tokens.length > 0 };
}

export async function connectorView(
  tx: TenantTransaction,
  row: Connector,
  routed: readonly RoutedServer[],
  url: string,
): Promise<ConnectorView> {
  const { instances, hasToken } = await presenceOf(tx, row);
  const servers = routed.filter(({ connector }) => connector === row.name);
  const isConnected = instances.length > 0;
  return {
    id: row.id,
    name: row.name,
    url,
    status: isConnected ? 'connected' : hasToken ? 'disconnected' : 'revoked',
    connectedSince: isConnected ? (row.connectedSince?.toISOString() ?? null) : null,
    lastSeenAt: row.lastSeenAt?.toISOString() ?? null,
    instances,
    servers: servers.map(({ name }) => name),
    warnings: hasToken ? warningsOf(instances, servers) : [REVOKED],
    createdAt: row.createdAt.toISOString(),
  };
}

function warningsOf(instances: readonly Instance[], servers: readonly RoutedServer[]): string[] {
  if (instances.length === 0)
    return servers.length > 0 ? ['No instance is connected, so calls to its servers fail.'] : [];
  const ofTokens = instances.flatMap(({ id, address, tokenExpiresAt }) =>
    tokenExpiresAt
      ? `The instance ${id} at ${address} uses a replaced token, and is cut off at ${tokenExpiresAt}.`
      : [],
  );
  const ofServers = servers.flatMap(({ name, origin }) => {
    const lacking = instances.filter(({ origins }) => !origins.includes(origin));
    if (lacking.length === 0) return [];
    const who = lacking.length === instances.length ? 'No instance' : 'Not every instance';
    return `${who} has --allow ${origin}, which the server ${name} needs.`;
  });
  return [...ofTokens, ...ofServers];
}
