import { randomBytes, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Signal } from '#libs/base/hot-path';
import type { MasterKey } from '#libs/platform/config';
import type { Bus } from '#libs/platform/state';
import type { Link, Stream } from '../streams/index.js';
import { ConnectorPool, NotTaken } from './connector-pool.js';
import { inboxOf, Relays } from './relays.js';
import { splice } from './splice.js';

export interface ConnectorName {
  readonly tenantId: string;
  readonly name: string;
}

/** A connector's socket at this proxy. */
export interface HeldSocket {
  readonly link: Link;
  /** Whether its token counts: as of the calls that this proxy has decided, or as of now. */
  isValid(asOf: 'decided' | 'now'): Promise<boolean>;
}

/** What this process has to do with one connector's name. */
interface Route {
  readonly tenantId: string;
  readonly topic: string;
  readonly pool: ConnectorPool;
  readonly held: Map<string, HeldSocket>;
  readonly listening: Promise<void>;
  usedAt: number;
  searchedAt: number;
  /** The last search reached nobody, not even this process. */
  isBusDown: boolean;
}

const Note = z.discriminatedUnion('type', [
  /** To all: a socket has arrived. */
  z.object({ type: z.literal('arrival') }),
  /** To all: who holds a socket, other than these? */
  z.object({ type: z.literal('search'), searchId: z.string(), known: z.array(z.string()) }),
  /** To the one who searched: here is a relay to such a socket. */
  z.object({
    type: z.literal('relay'),
    searchId: z.string(),
    socketId: z.string(),
    id: z.string(),
    key: z.base64().length(44),
  }),
]);
type Note = z.infer<typeof Note>;

const SEARCH_GAP_MS = 200;
/** In case the note of an arrival was lost. */
const SEARCH_AGAIN_MS = 5000;
const UNUSED_MS = 60_000;

/** Reaches a tenant's connectors from any process, whichever proxy holds their sockets. */
export class Tunnels {
  private readonly routes = new Map<string, Route>();
  /** The relays by which other processes reach this one's sockets. */
  private readonly served = new Set<Link>();
  /** Each takes one answer for each socket, so an answer that is replayed opens nothing. */
  private readonly searches = new LRUCache<string, { route: Route; answered: Set<string> }>({
    max: 10_000,
    ttl: 30_000,
  });
  private started: Relays | undefined;
  private sweeper: NodeJS.Timeout | undefined;
  private stage: 'serving' | 'draining' | 'notRelaying' | 'closed' = 'serving';

  /** The bus is opened on first use, so an installation without connectors pays nothing. */
  constructor(
    private readonly openBus: () => Promise<Bus>,
    private readonly masterKey: MasterKey,
    /** False if this process is no proxy, and its bus leads to none. */
    private readonly reachesProxy = true,
  ) {}

  /** Other processes have streams on this one's sockets, or have yet to be sent the end of one. */
  get isRelaying(): boolean {
    return [...this.served].some(({ size }) => size > 0) || Boolean(this.started?.hasUnsent);
  }

  /** Gives a stream that one connector has accepted, for the caller to release. Rejects with `NotTaken`. */
  async offer(connector: ConnectorName, offer: Buffer, signal?: Signal): Promise<Stream> {
    if (!this.reachesProxy) throw new NotTaken('noBus');
    const route = this.routeTo(connector);
    route.usedAt = performance.now();
    this.search(route, SEARCH_AGAIN_MS);
    return route.pool.offer(offer, signal).catch((error: unknown) => {
      const isAbsent = error instanceof NotTaken && error.reason === 'absent';
      throw isAbsent && route.isBusDown ? new NotTaken('busDown') : error;
    });
  }

  /** Until its link closes. */
  hold(connector: ConnectorName, socket: HeldSocket): void {
    const { topic, pool, held, listening } = this.routeTo(connector);
    const socketId = randomUUID();
    held.set(socketId, socket);
    // A listener or two for each process that relays to it.
    socket.link.setMaxListeners(0).once('close', () => held.delete(socketId));
    pool.add({ socketId, link: socket.link, isValid: () => socket.isValid('decided') });
    void listening.then(() => this.tell(topic, { type: 'arrival' }));
  }

  /** Other processes now use this one's sockets only if they find no others. */
  drain(): void {
    this.stage = 'draining';
    for (const link of this.served) link.drain();
  }

  stopRelaying(): void {
    this.stage = 'notRelaying';
    for (const link of this.served) link.close();
  }

  async close(): Promise<void> {
    this.stage = 'closed';
    clearInterval(this.sweeper);
    await this.started?.close();
  }

  private get relays(): Relays {
    if (this.started) return this.started;
    this.sweeper = setInterval(() => this.sweep(), UNUSED_MS).unref();
    return (this.started = new Relays(this.openBus(), this.masterKey, (note, sender) =>
      this.joinRelay(Note.safeParse(note).data, sender),
    ));
  }

  private routeTo({ tenantId, name }: ConnectorName): Route {
    if (this.stage === 'closed') throw new Error('Gatehouse is stopping');
    const topic = `tunnel/connector/${tenantId}/${name}`;
    const known = this.routes.get(topic);
    if (known) return known;
    const route: Route = {
      tenantId,
      topic,
      pool: new ConnectorPool(() => this.search(route, SEARCH_GAP_MS)),
      held: new Map(),
      listening: this.relays.listen(topic, (note, sender) =>
        this.hear(route, Note.safeParse(note).data, sender),
      ),
      usedAt: -Infinity,
      searchedAt: -Infinity,
      isBusDown: false,
    };
    this.routes.set(topic, route);
    return route;
  }

  private tell(topic: string, note: Note): Promise<boolean> {
    return this.relays.tell(topic, note);
  }

  private search(route: Route, unlessWithinMs: number): void {
    if (performance.now() - route.searchedAt < unlessWithinMs) return;
    route.searchedAt = performance.now();
    const searchId = randomUUID();
    this.searches.set(searchId, { route, answered: new Set() });
    const known = [...route.pool.members].map(({ socketId }) => socketId);
    void route.listening.then(async () => {
      route.isBusDown = !(await this.tell(route.topic, { type: 'search', searchId, known }));
    });
  }

  private hear(route: Route, note: Note | undefined, sender: string): void {
    if (note?.type === 'arrival' && performance.now() - route.usedAt < UNUSED_MS)
      this.search(route, 0);
    if (note?.type !== 'search' || this.stage === 'notRelaying' || this.stage === 'closed') return;
    for (const [socketId, socket] of route.held) {
      if (note.known.includes(socketId)) continue;
      const [id, key] = [randomUUID(), randomBytes(32)];
      const { searchId } = note;
      const relay = { searchId, socketId, id, key: key.toString('base64') };
      // The note goes out before the relay's first frames, which wait for the next turn of the event loop.
      void this.tell(inboxOf(sender), { type: 'relay', ...relay });
      this.serve(
        this.relays.link({ id, peer: sender, key, tenantId: route.tenantId }, (stream, offer) =>
          // The other process may know of a revocation that this one has not seen yet.
          splice(stream, offer, socket.link, socket.isValid('now')),
        ),
        socket.link,
      );
    }
  }

  private serve(relay: Link, socket: Link): void {
    const drain = (): void => relay.drain();
    // An answer that has come whole may still be on its way.
    const close = (): void => relay.closeWhenIdle();
    socket.once('draining', drain).once('close', drain).once('close', close);
    this.served.add(relay);
    relay.once('close', () => {
      this.served.delete(relay);
      socket.off('draining', drain).off('close', drain).off('close', close);
    });
    if (socket.isDraining || this.stage === 'draining') drain();
  }

  private joinRelay(note: Note | undefined, sender: string): void {
    if (note?.type !== 'relay' || this.stage === 'closed') return;
    const { searchId, socketId, id, key } = note;
    const search = this.searches.get(searchId);
    if (!search || search.answered.has(socketId)) return;
    search.answered.add(socketId);
    const { pool, tenantId } = search.route;
    const link = this.relays.link({ id, peer: sender, key: Buffer.from(key, 'base64'), tenantId });
    // Two searches may be under way.
    if ([...pool.members].some((member) => member.socketId === socketId)) link.close();
    else pool.add({ socketId, link });
  }

  private sweep(): void {
    for (const { topic, pool, held, usedAt } of this.routes.values()) {
      if (performance.now() - usedAt < UNUSED_MS) continue;
      for (const { socketId, link } of pool.members)
        if (!held.has(socketId) && link.size === 0) link.close();
      if (pool.members.size > 0) continue;
      this.routes.delete(topic);
      this.relays.leave(topic);
    }
  }
}
