import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { Dispatcher } from 'undici';
import { LIMITS } from '#libs/platform/config';
import { tlsStarter, type Certificates, type StartTls } from './start-tls.js';

/** A server's own CA and client certificate. */
export interface ServerTls extends Certificates {
  /** Connections are kept under it. No two servers have the same, and it changes with the certificates. */
  readonly id: string;
  /** The only origin that they apply to. */
  readonly origin: string;
}

/** After this, a removed server's key has left memory, and certificates are checked anew. */
const POOL_LIFE_MS = 600_000;

/** Keeps the connections and TLS sessions of each server that has certificates apart from all others. */
export class TlsPools {
  private readonly shared: Dispatcher;
  private readonly own: LRUCache<string, Dispatcher>;
  /** A pool that was pushed out lets its requests finish, and then only these can end them. */
  private readonly sockets = new Set<Socket>();
  private isClosed = false;

  constructor(
    private readonly makeAgent: (startTls: StartTls) => Dispatcher,
    max: number = LIMITS.tlsPools,
  ) {
    this.shared = makeAgent(tlsStarter());
    this.own = new LRUCache({
      max,
      ttl: POOL_LIFE_MS,
      ttlAutopurge: true,
      dispose: (agent) => void agent.close().catch(() => undefined),
    });
  }

  /** Use it at once: it may be closed later. */
  agentFor(origin: string, tls: ServerTls | undefined): Dispatcher {
    if (tls?.origin !== origin || this.isClosed) return this.shared;
    const key = `${tls.id} ${origin}`;
    let agent = this.own.get(key);
    if (!agent) this.own.set(key, (agent = this.makeAgent(this.tracked(tlsStarter(tls)))));
    return agent;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const closing = [this.shared, ...this.own.values()].map((agent) => agent.destroy());
    this.own.clear();
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(closing);
  }

  private tracked(startTls: StartTls): StartTls {
    return (options, callback) =>
      startTls(options, (error, socket) => {
        if (error) return callback(error, null);
        this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
        callback(null, socket);
      });
  }
}
