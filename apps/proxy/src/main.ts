import { createServer } from 'node:http';
import type { Socket } from 'node:net';
import { listen, type Config } from '#libs/platform/config';
import {
  allowCrossOrigin,
  clientAddress,
  Connections,
  connectionsThatFit,
} from '#libs/platform/inbound';
import { InFlightMap } from '#libs/base/hot-path';
import { monitorOf, type MonitoredApp } from '#libs/platform/telemetry';
import { ConnectorSockets } from './connectors/sockets.js';
import { ProxyRequest } from './connectors/upgrade.js';
import { drain } from './drain.js';
import { Exchange } from './exchange/exchange.js';
import { serve, rejectOverloaded } from './serve.js';
import { closeServices, openServices } from './services.js';

export async function startProxy(config: Config): Promise<MonitoredApp> {
  const server = createServer({ keepAliveTimeout: 75_000, IncomingMessage: ProxyRequest });
  const fitting = await connectionsThatFit();
  const connections = new Connections(server, config.maxConnections ?? fitting);
  const services = await openServices(config, connections);
  if (connections.limit > fitting)
    services.log.warn(`GATEHOUSE_MAX_CONNECTIONS is over ${fitting}, so open files may run out`);

  const underWay = new InFlightMap<Exchange>();
  server.on('request', (request, response) => {
    if (allowCrossOrigin(request, response, config)) return;
    const exchange = new Exchange(request, response, clientAddress(request, config.trustedProxies));
    // Before it has a slot, a request may wait for the database long after its client has left.
    if (underWay.size >= 2 * connections.limit) return rejectOverloaded(exchange, services);
    exchange.whenFinished(underWay.add(exchange));
    void serve(exchange, services);
  });
  const sockets = new ConnectorSockets(services);
  server.on('upgrade', (request, socket: Socket, head) => {
    void sockets.upgrade(request, socket, head);
  });
  await listen(server, config.host, config.proxyPort, 'GATEHOUSE_PROXY_PORT');

  const { metrics } = services.telemetry ?? {};
  metrics?.watch({ ...services, server, underWay, sockets });
  return {
    monitor: metrics && monitorOf(metrics, { database: services.database, redis: services.state }),
    async stop() {
      await drain(services, underWay, sockets);
      await closeServices(services);
    },
  };
}
