import { Connector, type Server, type ServerHealth } from '#libs/database';
import { routeOf } from '#libs/upstreams/servers';
import { presenceOf } from '../connectors/connector-views.js';
import type { Work } from '../store/tenant-store.js';

/** What was stored when Gatehouse last talked to the server, unless its connector has come or gone since. */
export async function healthOf(tx: Work, server: Server): Promise<Partial<ServerHealth>> {
  const { health } = server;
  const route = routeOf(tx.keyring, server);
  if (!route) return health;
  const failing = (fault: string): Partial<ServerHealth> => ({
    ...health,
    status: 'failing',
    lastError: `the connector ${route.connector} ${fault}`,
    lastErrorAt: new Date().toISOString(),
  });

  const connector = await tx.manager.findOneBy(Connector, {
    tenantId: tx.tenantId,
    name: route.connector,
  });
  if (!connector) return failing('was removed');
  const { instances, hasToken } = await presenceOf(tx, connector);
  if (instances.length === 0) return failing(hasToken ? 'is not connected' : 'is revoked');
  const allowing = instances.filter(({ origins }) => origins.includes(route.origin));
  if (allowing.length === 0)
    return failing(`does not allow ${route.origin}; add it to its --allow`);

  // None of these was there for the failure, and their arrival has asked for a recheck.
  const { status, checkedAt = '' } = health;
  const isOutdated =
    status === 'failing' && allowing.every(({ connectedAt }) => connectedAt > checkedAt);
  return isOutdated ? { ...health, status: undefined } : health;
}
