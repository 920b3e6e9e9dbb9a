import type { Holder } from '#libs/upstreams/accounts';
import { Roster } from '#libs/base/hot-path';
import type { Peers } from '#libs/platform/state';
import type { Exchange } from '../exchange/exchange.js';
import type { Authenticated, Endpoint } from '../request.js';
import { holderOf } from '../upstream/account.js';
import type { Client } from '../exchange/client.js';
import type { Listener, Subscription } from './listener.js';
import { Questions } from '../upstream/questions.js';
import { Siblings } from './siblings.js';
import type { UpstreamServices } from '../upstream/upstream.js';
import { Upstreams } from '../upstream/upstreams.js';

export interface SessionOwner {
  readonly tenantId: string;
  readonly callerId: string;
  readonly endpoint: Endpoint;
}

/** One client's conversation, as far as this proxy takes part in it. */
export class Session {
  readonly upstreams: Upstreams;
  /** Absent without Redis, and for an implicit session, which each proxy has for itself. */
  readonly siblings: Siblings | undefined;
  readonly listeners = new Set<Listener>();
  readonly questions = new Questions();
  /** The subscriptions that were made by an alias, and so are reported by it. */
  readonly aliased = new Set<string>();
  /** By the credential of the latest request. */
  callerIn: Authenticated['callerIn'] = () => undefined;
  /** Whose tokens its servers get, as of the latest request. */
  holder: Holder | undefined;
  isClosed = false;
  lastActive = performance.now();
  /** When the shared state last said that it has not ended. */
  lastConfirmed = performance.now();
  renewedAt = 0;
  private readonly exchanges = new Roster<{ exchange: Exchange; requestId?: string }>();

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
    this.siblings = peers && id ? new Siblings(peers, services.tenants, this) : undefined;
  }

  /** The session era's one stream, if it is open at this proxy. */
  get stream(): Listener | undefined {
    return this.client.era === 'session' ? [...this.listeners].at(-1) : undefined;
  }

  get isBusy(): boolean {
    return this.exchanges.size > 0;
  }

  attend(request: Authenticated, requestId: string | undefined): void {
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
