import { LRUCache } from 'lru-cache';
import type { TokenSource } from '#libs/upstreams/accounts';
import { LIMITS, type Config } from '#libs/platform/config';
import type { Database } from '#libs/database';
import { Egress, type Hop } from '#libs/platform/egress';
import { MemoryReservation, FairCapacity } from '#libs/platform/inbound';
import type { KnownSecrets } from '#libs/detectors';
import {
  HttpSseTransport,
  HttpTransport,
  readFromServer,
  ServerConnection,
  StdioTransport,
  type ConnectionOptions,
  type ProtocolVariant,
  type OpenTransport,
  type Reader,
} from '#libs/mcp';
import { Sandbox, type Command, type Home, type SandboxedProcess } from '#libs/mcp/sandbox';
import type { Tunnels } from '#libs/tunnel/routing';
import { routeThrough } from '#libs/upstreams/connectors';
import { describeSize } from '#libs/base/units';
import { Backoff } from './backoff.js';
import { Bearer } from './bearer.js';
import { ConnectionCap, type ConnectionSlot } from './connection-cap.js';
import { MountClaims } from './mount-claims.js';
import { ProcessCap, type ProcessSlot } from './process-cap.js';
import { secretsOf } from './secrets.js';
import { asServerFailure } from './packages.js';
import { logTo, readStderr, withLastLines } from './stderr.js';
import { isCommand, type Target, type UrlTarget } from './target.js';

/** A session's part in running a stdio server. A probe has none. */
export interface ProcessHooks {
  /** Runs before each start, and may refuse it. */
  home(): Promise<Home | undefined>;
  started(process: SandboxedProcess): void;
  isInUse(): boolean;
}

export interface Connecting extends Omit<
  ConnectionOptions,
  'open' | 'read' | 'admit' | 'handshakeTimeoutMs'
> {
  readonly tenantId: string;
  /** Names the server and the caller, whose processes share a back-off. */
  readonly owner?: string;
  readonly handshakeTimeoutMs?: number;
  readonly tokens?: TokenSource;
  readonly stderr?: (line: string) => void;
  readonly hooks?: ProcessHooks;
  /** The session that has the connection. A probe has none. */
  readonly holder?: Pick<ConnectionSlot, 'callerId' | 'evict'>;
  /** With it, an echoed credential becomes a placeholder of the caller. */
  readonly placeholderKey?: () => string;
}

type TenantReader = (
  tenantId: string,
  text: string,
  secrets: readonly KnownSecrets[],
  placeholderKey?: string,
) => ReturnType<Reader>;

const KEPT_LINES = 100;
const HTTP_HANDSHAKE_MS = 10_000;
/** `uv run` may first have to install its project. */
const STDIO_HANDSHAKE_MS = 50_000;

const slotOf = (connection: ServerConnection, { holder }: Connecting): ConnectionSlot => ({
  callerId: holder?.callerId,
  connection,
  evict: holder?.evict ?? (() => connection.disconnect()),
});

/** No answer to a call comes on such a stream, and it is opened again when it ends. */
const onlyListens = ({ method, headers }: Hop, dialect: ProtocolVariant): boolean =>
  headers['mcp-method'] === 'subscriptions/listen' ||
  (dialect === 'session' && method === 'GET' && !headers['last-event-id']);

/** Makes every connection to a tenant's server, within the operator's limits. */
export class Dialer {
  readonly sandbox: Sandbox;
  readonly mounts: MountClaims;
  private readonly egress: Egress;
  private readonly connections = new ConnectionCap(LIMITS.connectionsPerTenant);
  private readonly processes: ProcessCap;
  private readonly reading: FairCapacity;
  private readonly backoffs = new LRUCache<string, Backoff>({
    max: 10_000,
    memoMethod: () => new Backoff(),
  });

  constructor(
    private readonly config: Config,
    database: Database,
    private readonly tunnels: Tunnels,
    private readonly read: TenantReader = (_tenantId, ...message) => readFromServer(...message),
  ) {
    this.egress = new Egress(config);
    this.mounts = new MountClaims(database, config.masterKey);
    this.sandbox = new Sandbox(config, this.mounts);
    this.processes = new ProcessCap(config.stdio.maxProcesses);
    const bytes = Math.max(LIMITS.answerBytesAtOnce, 4 * config.maxResponseBytes);
    this.reading = new FairCapacity(
      bytes,
      `the limit of ${describeSize(bytes)} of large answers being read at once`,
    );
  }

  get openConnections(): number {
    return this.connections.taken + this.processes.taken;
  }

  connect(target: Target, connecting: Connecting): ServerConnection {
    return isCommand(target)
      ? this.connectToCommand(target, connecting)
      : this.connectToUrl(target, connecting);
  }

  async close(): Promise<void> {
    await Promise.all([this.egress.close(), this.sandbox.close()]);
  }

  private connectToUrl(target: UrlTarget, connecting: Connecting): ServerConnection {
    const { tenantId, tokens, placeholderKey } = connecting;
    const secrets = secretsOf(target);
    const bearer = tokens && new Bearer(tokens, secrets);
    const allSecrets = (): KnownSecrets[] => bearer?.secrets ?? [secrets];
    const holdsSecret = (text: string): boolean =>
      allSecrets().some((known) => known.fromText(text) !== text);
    const authorized = { ...target, bearer: bearer?.token, holdsSecret };
    const limits = {
      maxBytes: this.config.maxResponseBytes,
      reserve: () => new MemoryReservation(this.reading, tenantId),
    };
    const open = (dialect: ProtocolVariant): OpenTransport => {
      const Transport = dialect === 'http+sse' ? HttpSseTransport : HttpTransport;
      const { connector: name } = target;
      const mayEnd = (hop: Hop): boolean => connection.isIdle || onlyListens(hop, dialect);
      const egress = name
        ? new Egress(routeThrough(this.tunnels, { tenantId, name }, mayEnd))
        : this.egress;
      return (events) => new Transport(egress, authorized, limits, events);
    };
    const connection: ServerConnection = new ServerConnection({
      ...connecting,
      handshakeTimeoutMs: connecting.handshakeTimeoutMs ?? HTTP_HANDSHAKE_MS,
      read: (text) => this.read(tenantId, text, allSecrets(), placeholderKey?.()),
      open,
      admit: () => this.connections.take(tenantId, slot),
    });
    const slot = slotOf(connection, connecting);
    return connection;
  }

  private connectToCommand(command: Command, connecting: Connecting): ServerConnection {
    const { tenantId, owner, hooks, report } = connecting;
    const said: string[] = [];
    const stderr = (line: string): void => {
      if (said.push(line) > KEPT_LINES) said.shift();
      connecting.stderr?.(line);
    };
    /** The count of handshakes when the process was started. */
    let startedAfter = -1;
    const secrets = secretsOf(command);
    const backoff = owner ? this.backoffs.memo(owner) : new Backoff();
    let home: Home | undefined;
    const open: OpenTransport = (events) => {
      said.length = 0;
      startedAfter = connection.generation;
      const launched = this.sandbox.launch({ ...command, home }).then((process) => {
        hooks?.started(process);
        void readStderr(process.stderr, secrets, stderr);
        return process;
      });
      const log = logTo(stderr, secrets);
      return new StdioTransport(launched, this.config.maxResponseBytes, events, log);
    };
    const connection: ServerConnection = new ServerConnection({
      ...connecting,
      dialects: connecting.dialects.filter((dialect) => dialect !== 'http+sse'),
      handshakeTimeoutMs: connecting.handshakeTimeoutMs ?? STDIO_HANDSHAKE_MS,
      read: (text) => this.read(tenantId, text, [secrets], connecting.placeholderKey?.()),
      open: () => open,
      admit: async () => {
        await backoff.wait();
        startedAfter = -1;
        await this.sandbox.fetchPackage(command).catch(asServerFailure);
        home = await hooks?.home();
        await this.processes.take(tenantId, slot);
      },
      report(failure) {
        const isOfStart = failure && startedAfter === connection.generation;
        // One caller's full home says nothing of the server, and must not delay the call that makes room.
        if (isOfStart && home?.writable === false) return;
        backoff.note(failure !== undefined);
        // For the server's health, which only admins and auditors read.
        report?.(isOfStart ? withLastLines(failure, said) : failure);
      },
    });
    const slot: ProcessSlot = {
      ...slotOf(connection, connecting),
      isInUse: () => hooks?.isInUse() ?? true,
    };
    return connection;
  }
}
