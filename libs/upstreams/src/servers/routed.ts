import { In } from 'typeorm';
import { Server, type TenantTransaction } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import { saveHealth } from './status-log.js';
import { isCommand, openTarget } from './target.js';

export interface RoutedServer extends Pick<Server, 'id' | 'name' | 'health'> {
  readonly origin: string;
  readonly connector: string;
}

export function routeOf(keyring: Keyring, server: Server): RoutedServer | undefined {
  const target = openTarget(keyring, server);
  if (isCommand(target) || !target.connector) return undefined;
  const { id, name, health } = server;
  return { id, name, health, origin: new URL(target.url).origin, connector: target.connector };
}

/** A server's connector is sealed with its address, so every server has to be opened. */
export async function routedServers(
  { manager, tenantId }: TenantTransaction,
  keyring: Keyring,
): Promise<RoutedServer[]> {
  const servers = await manager.find(Server, {
    select: { id: true, name: true, health: true, sealedTarget: true },
    where: { tenantId },
    order: { id: 'ASC' },
  });
  return servers.flatMap((server) => routeOf(keyring, server) ?? []);
}

/** For a connector that has lost its last instance. */
export async function failServersOf(
  tx: TenantTransaction,
  keyring: Keyring,
  name: string,
): Promise<void> {
  for (const { id, connector } of await routedServers(tx, keyring))
    if (connector === name) await saveHealth(tx, id, `the connector ${name} is not connected`);
}

/** For a connector that has a new instance, which may be all that its failing servers lacked. */
export async function recheckServersOf(
  tx: TenantTransaction,
  keyring: Keyring,
  name: string,
): Promise<void> {
  const ids = (await routedServers(tx, keyring))
    .filter(({ connector, health }) => connector === name && health.status === 'failing')
    .map(({ id }) => id);
  if (ids.length === 0) return;
  const failing = { tenantId: tx.tenantId, id: In(ids) };
  await tx.manager.update(Server, failing, { recheckedAt: new Date(0) });
}
