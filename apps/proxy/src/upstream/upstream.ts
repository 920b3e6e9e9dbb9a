import type { Accounts } from '#libs/upstreams/accounts';
import type { Homes } from '#libs/upstreams/homes';
import type { Database } from '#libs/database';
import { RawObject, type JsonObject } from '#libs/base/json';
import { extend } from '#libs/base/hot-path';
import {
  GATEHOUSE_INFO,
  listAll,
  ServerFailure,
  type CallOptions,
  type ProtocolVariant,
  type Response,
  type ServerConnection,
  type SubscriptionState,
} from '#libs/mcp';
import { viewAt } from '#libs/policy/engine';
import {
  authOf,
  isCommand,
  type Dialer,
  type StatusLog,
  type StoredProfile,
} from '#libs/upstreams/servers';
import type { ClientRequest } from '../exchange/eras.js';
import type { Exchange } from '../exchange/exchange.js';
import { AnswerMasker, type Masked } from '../masking/mask-answer.js';
import type { ChangeWatch } from '../tenants/change-watch.js';
import type { PinnedTool, RegisteredServer, Snapshot } from '../tenants/snapshot.js';
import type { Tenants } from '../tenants/tenants.js';
import { Account } from './account.js';
import { audienceOf, eraBetween } from './audience.js';
import type { Client } from '../exchange/client.js';
import type { Downstream, ListName } from './downstream.js';
import { Listings, type Listed, type ListKind } from './listings.js';
import type { FollowedTask, Outlet } from './related-task.js';
import { relay } from './relay.js';
import { ServerProcess } from './server-process.js';
import { ServerSession, type ServerState } from './server-session.js';
import { ToolWatch } from './tool-watch.js';
import { confirmView } from './view-watch.js';

export interface UpstreamServices {
  readonly dialer: Dialer;
  readonly homes: Homes;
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

/** For a call that its server may answer with a task. */
interface TaskHooks {
  readonly outlet: Outlet;
  /** Sees the answer before it is masked. */
  readonly unwrap: (response: Response) => Response;
}

export type PassOptions = Pick<
  CallOptions,
  'repeatable' | 'mirrored' | 'beforeRepeat' | 'takesTasks' | 'progressUntil'
>;

const OWN_REQUEST_TIMEOUT_MS = 30_000;

/** The client's own era where the server has it. The rest are for a server that has since changed. */
function dialectsFor(client: Client, profile: StoredProfile): ProtocolVariant[] {
  return [
    ...new Set<ProtocolVariant>([
      eraBetween(client, profile) === 'stateless' ? 'stateless' : profile.dialect,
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
    this.masker.items(await this.list(method, field, client)),
  );
  readonly masker: AnswerMasker;
  readonly tools: ToolWatch;
  readonly account: Account | undefined;
  /** The open ones, which need this connection. */
  readonly tasks = new Set<FollowedTask>();
  /** Only a stdio server has one. */
  readonly process: ServerProcess | undefined;
  readonly state: ServerState;
  private users = 0;
  private isCutOff = false;
  private retired = false;

  constructor(
    private readonly services: UpstreamServices,
    private readonly session: Downstream,
    tenant: Snapshot,
    readonly server: RegisteredServer,
    readonly subscriptionState: SubscriptionState,
  ) {
    const { client, owner } = session;
    const key = { tenantId: tenant.id, id: server.id };
    this.masker = new AnswerMasker(
      services.database,
      () => services.tenants.newest(tenant),
      owner.callerId,
      server.name,
    );
    this.tools = new ToolWatch(
      services,
      { id: tenant.id, slug: tenant.slug },
      server,
      (asking) => this.list('tools/list', 'tools', asking),
      () => (this.connection.isConnected ? this.connection.generation : undefined),
      () => session.listChanged(server.name, 'tools'),
    );
    const auth = authOf(server.target);
    this.account = auth && new Account(services, tenant, server, auth, () => session.holder);
    const ids = { tenantId: tenant.id, serverId: server.id, callerId: owner.callerId };
    const target = isCommand(server.target) ? { ...server.target, owner: ids } : server.target;
    this.process = isCommand(target)
      ? new ServerProcess(
          services,
          session,
          tenant.id,
          { ...server, target },
          () => this.connection,
          () => this.users > 0,
        )
      : undefined;
    this.state = this.process ?? new ServerSession(() => this.connection);
    this.connection = services.dialer.connect(target, {
      hooks: this.process,
      holder: { callerId: owner.callerId, evict: () => this.state.end('evicted') },
      tenantId: tenant.id,
      owner: `${server.revision}/${owner.callerId}`,
      dialects: dialectsFor(client, server.profile),
      clientInfo: client.info ?? GATEHOUSE_INFO,
      capabilities: audienceOf(client, server, 'session').capabilities,
      subscriptionState,
      tokens: this.account?.tokens,
      placeholderKey: this.masker.placeholderKey,
      unrelated: relay(session, this, client),
      report: (failure) => services.status.health(key, failure?.message),
      stderr: (line) => services.status.stderr(key, line),
    });
  }

  capabilitiesOf(client: Client): JsonObject {
    return audienceOf(client, this.server, client.era).capabilities;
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

  /** Sends no further call. Open tasks keep the connection, to end or to be cancelled. */
  cutOff(): void {
    this.isCutOff = true;
    if (this.tasks.size > 0) this.retire();
    else this.connection.retire();
  }

  /** Keeps the connection from being retired, evicted or ended as idle. Returns the function that lets go. */
  keepFor(task: FollowedTask): () => void {
    const release = this.connection.hold();
    this.tasks.add(task);
    this.users++;
    return () => {
      if (!this.tasks.delete(task)) return;
      release();
      if (--this.users === 0 && this.retired) this.connection.retire();
    };
  }

  /** The answer is not masked. */
  askAboutTask(
    client: Client,
    method: string,
    params: RawObject,
    options: CallOptions,
    outlet?: Outlet,
  ): Promise<Response> {
    return this.connection.request(method, params, {
      ...options,
      takesTasks: true,
      clientDescription: this.descriptionOf(client),
      related: outlet && relay(this.session, this, client, outlet),
    });
  }

  /** Sends a client's request on, and relays what the server says about it meanwhile. */
  async pass(
    request: PassedRequest,
    params: RawObject,
    options: PassOptions,
    hooks?: TaskHooks,
  ): Promise<Masked<Response>> {
    const { message, exchange, client } = request;
    if (this.isCutOff)
      throw new ServerFailure('not_run', 'the connection to it was closed', { ownDoing: true });
    const sent = exchange.telemetry?.sending(params) ?? params;
    const response = await this.during(() =>
      this.connection.request(
        message.method,
        sent,
        extend(options, {
          timeoutMs: this.server.timeoutMs,
          signal: exchange.cancellation,
          clientDescription: this.descriptionOf(client),
          related: relay(this.session, this, client, hooks?.outlet ?? exchange.reply),
        }),
      ),
    );
    exchange.telemetry?.answered(response);
    if (message.method === 'resources/subscribe' && response.result)
      await this.session.subscribed({
        server: this.server.name,
        serverId: this.server.id,
        uri: JSON.parse(params.get('uri') ?? '""') as string,
        shown: String(message.params.uri),
      });
    if (options.repeatable) return this.masker.message(response);
    return this.screenAnswer(request, hooks?.unwrap(response) ?? response);
  }

  /** For the answer to a call, whether it came at once or as a task's result. */
  async screenAnswer(
    { tenant, message, tool }: PassedRequest,
    response: Response,
  ): Promise<Masked<Response>> {
    const result = response.result && response.raw.get('result');
    if (result?.includes('resource_link')) await this.listings.noteLinks(tenant.id, result);
    const view =
      message.method === 'resources/read' &&
      viewAt(tenant.servers.get(this.server.name), String(message.params.uri));
    if (view && response.result) {
      const pinned = await confirmView(this.services.database, tenant, this.server, view, response);
      return this.masker.message(pinned, { isOfTool: false, isUnmasked: false, isView: true });
    }
    return this.masker.message(response, {
      isOfTool: message.method === 'tools/call',
      isUnmasked: tool !== undefined && tenant.policy.inspection.isUnmasked(tool),
    });
  }

  async setLogLevel(level: string): Promise<void> {
    this.subscriptionState.logLevel = level;
    await this.connection.applyLogLevel();
  }

  subscribe(uri: string): Promise<boolean> {
    return this.askAbout('resources/subscribe', uri);
  }

  async unsubscribe(uri: string): Promise<void> {
    if (this.subscriptionState.uris.delete(uri) && this.connection.isConnected)
      await this.askAbout('resources/unsubscribe', uri);
  }

  async listChanged(list: ListName): Promise<void> {
    if (list === 'tools') return void this.tools.announce(this.session.client);
    this.listings.forget();
    await this.session.listChanged(this.server.name, list);
  }

  async listedLate(kind: ListKind, items: Listed[]): Promise<void> {
    this.listings.keepForNextListing(kind, items);
    await this.session.listChanged(this.server.name, kind === 'prompt' ? 'prompts' : 'resources');
  }

  private descriptionOf(client: Client): CallOptions['clientDescription'] {
    const { capabilities } = audienceOf(client, this.server, 'stateless');
    if (client.era === 'stateless')
      return { clientInfo: client.info, capabilities, logLevel: client.logLevel };
    // In its own era, this client would get logs without asking.
    return { capabilities, logLevel: this.subscriptionState.logLevel ?? 'info' };
  }

  private list(method: string, field: string, client: Client): Promise<string[]> {
    return this.during(() =>
      listAll(this.connection, method, field, {
        timeoutMs: OWN_REQUEST_TIMEOUT_MS,
        clientDescription: this.descriptionOf(client),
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
