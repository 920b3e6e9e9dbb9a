import type { Accounts } from '#libs/upstreams/accounts';
import type { Database } from '#libs/database';
import { RawObject, type JsonObject } from '#libs/base/json';
import { extend } from '#libs/base/hot-path';
import {
  GATEHOUSE_INFO,
  listAll,
  type CallOptions,
  type Dialect,
  type Response,
  type ServerConnection,
  type Standing,
} from '#libs/mcp';
import {
  authOf,
  relayedCapabilities,
  type Connector,
  type StatusLog,
  type StoredProfile,
} from '#libs/upstreams/servers';
import type { ClientRequest } from '../exchange/eras.js';
import type { Exchange } from '../exchange/exchange.js';
import { Screen, type Screened } from '../masking/mask-answer.js';
import type { ChangeWatch } from '../tenants/change-watch.js';
import type { PinnedTool, RegisteredServer, Snapshot } from '../tenants/snapshot.js';
import type { Tenants } from '../tenants/tenants.js';
import { Account } from './account.js';
import type { Client } from '../exchange/client.js';
import type { Downstream, ListName } from './downstream.js';
import { Listings, type Listed, type ListKind } from './listings.js';
import { relay } from './relay.js';
import { ToolWatch } from './tool-watch.js';

export interface UpstreamServices {
  readonly connector: Connector;
  readonly accounts: Accounts;
  readonly changes: ChangeWatch;
  readonly tenants: Tenants;
  readonly database: Database;
  readonly status: StatusLog;
}

interface PassedRequest extends ClientRequest {
  readonly tenant: Snapshot;
  readonly exchange: Exchange;
  readonly tool?: PinnedTool;
}

const OWN_REQUEST_TIMEOUT_MS = 30_000;

/** The client's own era where the server has it. The rest are for a server that has since changed. */
function dialectsFor({ era }: Client, { dialect, alsoStateless }: StoredProfile): Dialect[] {
  return [
    ...new Set<Dialect>([
      era === 'stateless' && alsoStateless ? 'stateless' : dialect,
      'session',
      'stateless',
      'http+sse',
    ]),
  ];
}

/** One session's dealings with one server. */
export class Upstream {
  readonly connection: ServerConnection;
  readonly listings = new Listings(async (method, field, client) =>
    this.screen.items(await this.list(method, field, client)),
  );
  readonly screen: Screen;
  readonly tools: ToolWatch;
  readonly account: Account | undefined;
  private users = 0;
  private retired = false;

  constructor(
    services: UpstreamServices,
    private readonly session: Downstream,
    tenant: Snapshot,
    readonly server: RegisteredServer,
    readonly standing: Standing,
  ) {
    const { client, owner } = session;
    const key = { tenantId: tenant.id, id: server.id };
    this.screen = new Screen(
      services.database,
      () => services.tenants.cached(tenant.slug) ?? tenant,
      owner.callerId,
      server.name,
    );
    this.tools = new ToolWatch(
      services,
      { id: tenant.id, slug: tenant.slug },
      server,
      (asking) => this.list('tools/list', 'tools', asking),
      () => (this.connection.isConnected ? this.connection.generation : undefined),
    );
    const auth = authOf(server.target);
    this.account = auth && new Account(services, tenant, server, auth, () => session.holder);
    this.connection = services.connector.connect(server.target, {
      tenantId: tenant.id,
      owner: `${server.revision}/${owner.callerId}`,
      dialects: dialectsFor(client, server.profile),
      clientInfo: client.info ?? GATEHOUSE_INFO,
      // Questions are relayed within an era, and not translated between them.
      capabilities: client.era === 'session' ? this.capabilitiesOf(client) : {},
      standing,
      tokens: this.account?.tokens,
      placeholderKey: this.screen.placeholderKey,
      unrelated: relay(session, this, client),
      report: (failure) => services.status.health(key, failure?.message),
      stderr: (line) => services.status.stderr(key, line),
    });
  }

  capabilitiesOf({ capabilities }: Client): JsonObject {
    return relayedCapabilities(capabilities, this.server.settings);
  }

  connect(): Promise<unknown> {
    return this.connection.connect();
  }

  /** Keeps the connection from being retired during work that takes several requests, or a handshake. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.users++;
    try {
      return await work();
    } finally {
      if (--this.users === 0 && this.retired) this.connection.retire();
    }
  }

  /** Lets the work under way finish first. */
  retire(): void {
    this.retired = true;
    if (this.users === 0) this.connection.retire();
  }

  /** Sends a client's request on, and relays what the server says about it meanwhile. */
  async pass(
    { tenant, message, exchange, client, tool }: PassedRequest,
    params: RawObject,
    options: Pick<CallOptions, 'repeatable' | 'mirrored' | 'beforeRepeat'>,
  ): Promise<Screened<Response>> {
    const sent = exchange.observation?.sending(params) ?? params;
    const response = await this.during(() =>
      this.connection.request(
        message.method,
        sent,
        extend(options, {
          timeoutMs: this.server.timeoutMs,
          signal: exchange.cancellation,
          introduction: this.introduce(client),
          related: relay(this.session, this, client, exchange.reply),
        }),
      ),
    );
    exchange.observation?.answered(response);
    const result = response.result && response.raw.get('result');
    if (result?.includes('resource_link')) await this.listings.noteLinks(tenant.id, result);
    if (message.method === 'resources/subscribe' && response.result)
      await this.session.subscribed({
        server: this.server.name,
        serverId: this.server.id,
        uri: JSON.parse(params.get('uri') ?? '""') as string,
        shown: String(message.params.uri),
      });
    if (options.repeatable) return this.screen.message(response);
    return this.screen.message(response, {
      isOfTool: message.method === 'tools/call',
      isUnmasked: tool !== undefined && tenant.policy.inspection.isUnmasked(tool),
    });
  }

  async setLogLevel(level: string): Promise<void> {
    this.standing.logLevel = level;
    await this.connection.applyLogLevel();
  }

  subscribe(uri: string): Promise<boolean> {
    return this.askAbout('resources/subscribe', uri);
  }

  async unsubscribe(uri: string): Promise<void> {
    if (this.standing.uris.delete(uri) && this.connection.isConnected)
      await this.askAbout('resources/unsubscribe', uri);
  }

  async listChanged(list: ListName): Promise<void> {
    if (list === 'tools')
      return void this.tools.announce(this.session.client, () =>
        this.session.listChanged(this.server.name, list),
      );
    this.listings.forget();
    await this.session.listChanged(this.server.name, list);
  }

  async listedLate(kind: ListKind, items: Listed[]): Promise<void> {
    this.listings.keepForNextListing(kind, items);
    await this.session.listChanged(this.server.name, kind === 'prompt' ? 'prompts' : 'resources');
  }

  private introduce(client: Client): CallOptions['introduction'] {
    if (client.era === 'stateless')
      return {
        clientInfo: client.info,
        capabilities: this.capabilitiesOf(client),
        logLevel: client.logLevel,
      };
    // In its own era, this client would get logs without asking.
    return { logLevel: this.standing.logLevel ?? 'info' };
  }

  private list(method: string, field: string, client: Client): Promise<string[]> {
    return this.during(() =>
      listAll(this.connection, method, field, {
        timeoutMs: OWN_REQUEST_TIMEOUT_MS,
        introduction: this.introduce(client),
      }),
    );
  }

  private askAbout(method: string, uri: string): Promise<boolean> {
    return this.connection
      .request(method, RawObject.of(JSON.stringify({ uri })), {
        repeatable: true,
        timeoutMs: OWN_REQUEST_TIMEOUT_MS,
      })
      .then(
        ({ result }) => result !== undefined,
        () => false,
      );
  }
}
