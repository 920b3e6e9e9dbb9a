import { readMessage, type Notification } from '#libs/mcp';
import type { Holder } from '#libs/upstreams/accounts';
import { InFlightMap } from '#libs/base/hot-path';
import type { Peers } from '#libs/platform/state';
import type { Exchange } from '../exchange/exchange.js';
import type { CallerIn, Endpoint } from '../tenants/catalog.js';
import { holderOf, type Credentialed } from '../upstream/account.js';
import type { Client } from '../exchange/client.js';
import type {
  Downstream,
  ListName,
  SharedSubscription,
  Subscription,
} from '../upstream/downstream.js';
import type { Listener } from './listener.js';
import { Questions } from '../upstream/questions.js';
import { Replicas, type ReplicaMessage } from './replicas.js';
import type { UpstreamServices } from '../upstream/upstream.js';
import { Upstreams } from '../upstream/upstreams.js';

export interface SessionOwner {
  readonly tenantId: string;
  readonly callerId: string;
  readonly endpoint: Endpoint;
}

/** One client's conversation, as far as this proxy takes part in it. */
export class Session implements Downstream {
  readonly upstreams: Upstreams;
  /** Absent without Redis, and for an implicit session, which each proxy has for itself. */
  readonly replicas: Replicas | undefined;
  readonly listeners = new Set<Listener>();
  readonly questions = new Questions();
  callerIn: CallerIn = () => undefined;
  holder: Holder | undefined;
  isClosed = false;
  lastActive = performance.now();
  /** When the shared state last said that it has not ended. */
  lastConfirmed = performance.now();
  renewedAt = 0;
  private readonly exchanges = new InFlightMap<{ exchange: Exchange; requestId?: string }>();

  constructor(
    readonly key: string,
    /** A client without a session id is served in an implicit session, one for each caller, URL and era. */
    readonly id: string | undefined,
    readonly owner: SessionOwner,
    readonly client: Client,
    services: UpstreamServices,
    peers: Peers | undefined,
    private readonly onClose: (session: Session) => void,
  ) {
    this.upstreams = new Upstreams(services, this);
    this.replicas = peers && id ? new Replicas(peers, services.tenants, this) : undefined;
  }

  /** The session era's one stream, if it is open at this proxy. */
  get stream(): Listener | undefined {
    return this.client.era === 'session' ? [...this.listeners].at(-1) : undefined;
  }

  get isListening(): boolean {
    return this.listeners.size > 0;
  }

  get isBusy(): boolean {
    return this.exchanges.size > 0;
  }

  track(
    request: Credentialed & { exchange: Exchange; callerIn: CallerIn },
    requestId: string | undefined,
  ): void {
    const { exchange, callerIn } = request;
    this.holder = holderOf(request);
    this.callerIn = callerIn;
    const leave = this.exchanges.add({ exchange, requestId });
    exchange.whenFinished(() => {
      leave();
      this.lastActive = performance.now();
    });
  }

  /** Clients that share an implicit session may reuse an id, and then none is cancelled. */
  cancel(requestId: string): boolean {
    const matches = [...this.exchanges].filter((some) => some.requestId === requestId);
    // A request that was decided again is here twice.
    const [match, another] = new Set(matches.map(({ exchange }) => exchange));
    if (!another) match?.cancel();
    return match !== undefined;
  }

  /** Ends a stateless stream's subscriptions, but for those that another stream has too. */
  release(subscriptions: readonly Subscription[]): void {
    const others = [...this.listeners].flatMap(({ filter }) => filter?.subscriptions ?? []);
    for (const { server, uri } of subscriptions) {
      if (!others.some((other) => other.server === server && other.uri === uri))
        void this.upstreams.existing(server)?.unsubscribe(uri);
    }
  }

  async send(text: string): Promise<boolean> {
    const { stream, replicas } = this;
    await stream?.reply.send(text);
    return stream !== undefined || (await replicas?.tell({ kind: 'say', text })) === true;
  }

  listChanged(server: string, list: ListName): Promise<unknown> {
    return !this.isListening && this.replicas
      ? this.replicas.tell({ kind: 'listChanged', server, list })
      : Promise.all([...this.listeners].map((listener) => listener.listChanged(list)));
  }

  resourceUpdated(server: string, message: Notification): Promise<unknown> {
    return Promise.all(
      [...this.listeners].map((listener) => listener.resourceUpdated(server, message)),
    );
  }

  async subscribed(subscription: SharedSubscription): Promise<void> {
    await this.replicas?.subscribed(subscription);
  }

  /** Does this proxy's part. Resolves to true if no other proxy can have one. */
  async receive(message: ReplicaMessage): Promise<boolean> {
    const { questions, upstreams, stream } = this;
    switch (message.kind) {
      case 'answer': {
        const sent = readMessage(message.text, JSON.parse(message.text));
        if (sent.kind === 'notification') return questions.passProgress(sent);
        if (sent.kind !== 'response' || !questions.awaits(sent)) return false;
        // The server may take longer to accept it than the other proxy waits.
        void questions.passAnswer(sent);
        return true;
      }
      case 'say':
        await stream?.reply.send(message.text);
        return stream !== undefined;
      case 'cancel':
        return this.cancel(message.requestId);
      case 'inUse':
        return this.isBusy;
      case 'subscribed':
        await stream?.adopt(message.subscription);
        return stream !== undefined;
      case 'listChanged':
        if (message.list !== 'tools') upstreams.existing(message.server)?.listings.forget();
        await stream?.listChanged(message.list);
        return stream !== undefined;
      case 'level':
        await upstreams.setLogLevel(message.level);
        break;
      case 'unsubscribed':
        await upstreams.unsubscribe(message.shown);
        break;
      case 'roots':
        upstreams.announceRoots();
        break;
      case 'listening':
        if (stream && stream.id > message.id) return true;
        this.stopListening();
        break;
      case 'end':
        void this.close();
    }
    return false;
  }

  stopListening(): void {
    for (const listener of this.listeners) listener.end();
  }

  close(): Promise<void> {
    this.isClosed = true;
    this.onClose(this);
    this.stopListening();
    return this.upstreams.end();
  }
}
