import { ServerResponse, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket, WebSocketServer } from 'ws';
import { extend } from '#libs/base/hot-path';
import { Keyring } from '#libs/keyring';
import { LIMITS } from '#libs/platform/config';
import { clientAddress, Overloaded } from '#libs/platform/inbound';
import {
  linkOver,
  REFUSAL_HEADER,
  SOCKET_OPTIONS,
  TOKEN_REVOKED,
  WIRE_VERSION,
  type Backlog,
  type Link,
} from '#libs/tunnel/streams';
import { ConnectorPresence } from '#libs/upstreams/connectors';
import { recheckServersOf } from '#libs/upstreams/servers';
import { Exchange } from '../exchange/exchange.js';
import { Overload, Rejection } from '../rejection.js';
import type { Arrival } from '../request.js';
import { explain } from '../serve.js';
import type { Services } from '../services.js';
import { findConnectorToken } from '../tenants/connector-token.js';
import type { Snapshot } from '../tenants/snapshot.js';
import { admitSocket, type AdmittedSocket } from './admit.js';

const SUSPENDED = 4403;

/** The WebSockets that connectors have opened to this proxy. */
export class ConnectorSockets {
  private readonly admitted = new Set<AdmittedSocket>();
  /** The sockets of one tenant share a backlog. */
  private readonly links = new Map<Link, { tenantId: string; backlog: Backlog }>();
  private readonly presence: ConnectorPresence;
  private server: Promise<WebSocketServer> | undefined;
  private isDraining = false;

  constructor(private readonly services: Services) {
    const { database, config, log } = services;
    this.presence = new ConnectorPresence(database, config.masterKey, log);
  }

  get count(): number {
    return this.links.size;
  }

  async upgrade(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    const { services } = this;
    socket.on('error', () => socket.destroy());
    const response = new ServerResponse(request);
    const address = clientAddress(request, services.config.trustedProxies);
    const arrival = {
      exchange: new Exchange(request, response, address),
      services,
      confirmed: true,
    };
    const refusal = await this.open(arrival, socket, head).catch((error: unknown) =>
      explain(arrival, error),
    );
    if (!refusal) return;
    // Behind an answer that a client pipelined, there is no way to send another.
    if (!services.connections.isAnswered(socket)) return void socket.destroy();
    response.shouldKeepAlive = false;
    response.setHeader(REFUSAL_HEADER, '1').once('finish', () => socket.destroySoon());
    response.assignSocket(socket);
    refusal.deliver();
  }

  /** Each connector opens another socket, and keeps this one for the calls that are running. */
  drain(): void {
    this.isDraining = true;
    this.services.tunnels.drain();
    for (const link of this.links.keys()) link.drain();
  }

  close(): Promise<void> {
    for (const link of this.links.keys()) link.close();
    return this.presence.close();
  }

  private async open(
    arrival: Arrival,
    socket: Socket,
    head: Buffer,
  ): Promise<Rejection | undefined> {
    const admitted = await admitSocket(arrival);
    if (admitted instanceof Rejection) return admitted;
    if (socket.destroyed) return undefined;
    const { tenant, connector, tokenId, greeting } = admitted;
    const shortage = this.shortageFor(admitted);
    if (shortage) {
      const known = extend(arrival, { tenant: this.services.tenants.cached(tenant.slug) });
      return new Overload(known, shortage);
    }
    this.admitted.add(admitted);
    socket.once('close', () => this.admitted.delete(admitted));

    const server = await (this.server ??= socketServer());
    const { request, address } = arrival.exchange;
    const said = { ...greeting, tenantId: tenant.id, connector, tokenId, address };
    const noteClosed = await this.presence.add(said);
    if (socket.destroyed) return void noteClosed();
    socket.once('close', noteClosed);
    server.handleUpgrade(request, socket, head, (webSocket) => {
      this.services.connections.handOver(socket);
      this.hold(webSocket, admitted);
      void this.recheckServers(admitted);
    });
    return undefined;
  }

  private async recheckServers({ tenant, connector }: AdmittedSocket): Promise<void> {
    const { database, config, log } = this.services;
    await database
      .forTenant(tenant.id, async (tx) =>
        recheckServersOf(tx, await Keyring.load(tx, config.masterKey), connector.name),
      )
      .catch((err: unknown) => log.warn({ err }, "a connector's servers were not rechecked"));
  }

  private shortageFor({ tenant, connector }: AdmittedSocket): Overloaded | undefined {
    const ofTenant = [...this.admitted].filter((other) => other.tenant.id === tenant.id);
    const ofConnector = ofTenant.filter((other) => other.connector.id === connector.id);
    const { socketsPerConnector, socketsPerTenant } = LIMITS;
    if (this.isDraining) return new Overloaded('this proxy is stopping', 503);
    if (ofConnector.length >= socketsPerConnector)
      return new Overloaded(`the connector has its limit of ${socketsPerConnector} sockets`, 429);
    if (ofTenant.length >= socketsPerTenant)
      return new Overloaded(`the tenant has its limit of ${socketsPerTenant} sockets`, 429);
    if (this.admitted.size >= this.services.connections.limit / 4)
      return new Overloaded('this proxy has no room for another socket', 503);
    return undefined;
  }

  private hold(webSocket: WebSocket, { tenant, connector, token }: AdmittedSocket): void {
    const { tenants, changes, tunnels, log } = this.services;
    const sibling = [...this.links.values()].find(({ tenantId }) => tenantId === tenant.id);
    const backlog = sibling?.backlog ?? { bytes: 0 };
    const link = linkOver(webSocket, {}, backlog);
    const closeUnlessValidIn = (latest: Snapshot | undefined): boolean => {
      const isRevoked = latest?.id !== tenant.id || !findConnectorToken(latest, token);
      if (!isRevoked && !latest.suspended) return true;
      webSocket.close(isRevoked ? TOKEN_REVOKED : SUSPENDED);
      link.close();
      return false;
    };
    const stopFollowing = changes.follow(tenant, closeUnlessValidIn);
    this.links.set(link, { tenantId: tenant.id, backlog });
    link.once('close', (fault) => {
      stopFollowing();
      this.links.delete(link);
      const about = { tenant: tenant.slug, connector: connector.name, cause: fault };
      if (fault) log.warn(about, "a connector's socket was lost");
    });
    if (this.isDraining) link.drain();
    tunnels.hold(
      { tenantId: tenant.id, name: connector.name },
      {
        link,
        // A call is decided on the cached snapshot, so that has every revocation from before the call.
        isValid: async (asOf) =>
          closeUnlessValidIn(
            (asOf === 'decided' ? tenants.cached(tenant.slug) : undefined) ??
              (await tenants.confirm(tenant.slug)),
          ),
      },
    );
  }
}

async function socketServer(): Promise<WebSocketServer> {
  const { WebSocketServer } = await import('ws');
  return new WebSocketServer({
    ...SOCKET_OPTIONS,
    noServer: true,
    clientTracking: false,
    handleProtocols: () => WIRE_VERSION,
  });
}
