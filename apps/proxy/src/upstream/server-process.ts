import { setTimeout as sleep } from 'node:timers/promises';
import type { StateLoss } from '#libs/contracts/events';
import { DatabaseUnavailable, type Database } from '#libs/database';
import { ServerFailure, type ServerConnection } from '#libs/mcp';
import type { Command, Home, SandboxedProcess } from '#libs/mcp/sandbox';
import { noteProcessUse, type Homes, type HomeUse, type OpenedHome } from '#libs/upstreams/homes';
import type { Dialer, ProcessHooks } from '#libs/upstreams/servers';
import type { PinnedTool, RegisteredServer, Snapshot } from '../tenants/snapshot.js';
import type { Downstream } from './downstream.js';
import type { ServerState } from './server-session.js';

interface Services {
  readonly dialer: Dialer;
  readonly database: Database;
  readonly homes: Homes;
}

interface Run {
  readonly process: SandboxedProcess;
  readonly home: (OpenedHome & Home) | undefined;
  /** Why it ended. */
  cause?: StateLoss;
}

export const HOME_IS_FULL =
  'its home is full, and is read-only until a tool removes something from it or an admin resets it';

const WAIT_MS = 5000;
const LOOK_EVERY_MS = 50;
const REMOVES =
  /(^|_)(delete|remove|rm|rmdir|unlink|clear|clean|cleanup|purge|prune|drop|forget)(_|$)/;

/** Annotations do not tell deleting from overwriting. A wrong guess costs little, as the meter bounds it. */
function useOf(tool: PinnedTool | undefined): HomeUse {
  if (!tool || tool.annotations.readOnly) return 'read';
  const words = tool.name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_').toLowerCase();
  return REMOVES.test(words) ? 'remove' : 'write';
}

const notRun = (why: string): ServerFailure =>
  new ServerFailure('not_run', why, { ownDoing: true });

/** Besides an outage, its server or caller may just have been removed. */
function asNotRun(cause: unknown): never {
  const why = cause instanceof DatabaseUnavailable ? `, as ${cause.reason}` : '';
  throw new ServerFailure('not_run', `its home cannot be found${why}`, { cause, ownDoing: true });
}

/** One session's process of a stdio server, from one start to the next: its home, and what the caller has lost. */
export class ServerProcess implements ProcessHooks, ServerState {
  private opened: Run['home'];
  private latest: Run | undefined;
  /** Where the caller's last tool ran. */
  private used: Run | undefined;
  private untold: StateLoss | undefined;
  private isUseNoted = false;
  private calls = 0;
  /** What a process that starts now is for. */
  private use: HomeUse = 'read';
  private confirmedVersion: number | undefined;

  constructor(
    private readonly services: Services,
    private readonly session: Downstream,
    private readonly tenantId: string,
    private readonly server: RegisteredServer & { readonly target: Command },
    private readonly connection: () => ServerConnection,
    readonly isInUse: () => boolean,
  ) {}

  get homeKind(): NonNullable<Command['sandbox']['home']> {
    return this.server.target.sandbox.home ?? 'caller';
  }

  get isHomeFull(): boolean {
    return this.opened?.writable === false;
  }

  async home(): Promise<Home | undefined> {
    const { services, session, tenantId, server, homeKind } = this;
    if (homeKind === 'none') return undefined;
    const caller = session.holder?.caller ?? { id: session.owner.callerId, name: '', email: '' };
    const { id, meter } = await services.homes
      .open({ tenantId, serverId: server.id }, homeKind === 'caller' ? caller : undefined)
      .catch(asNotRun);
    const writable = await meter.isWritable(this.use);
    this.opened = { id, meter, folder: meter.folder, writable };
    if (!writable && (await services.dialer.sandbox.level()) === 'limits')
      throw notRun('at the weaker level of isolation it cannot start');
    return this.opened;
  }

  started(process: SandboxedProcess): void {
    const run: Run = (this.latest = { process, home: this.opened });
    run.home?.meter.watch(process, run.home.writable, (cause) => {
      // A process that is retired, and finishing a call, is no longer the connection's.
      void (this.running === run ? this.end(cause) : process.stop());
    });
    void process.exited.then(() => (run.cause ??= 'exited'));
  }

  end(cause: StateLoss): Promise<void> {
    if (this.running) this.running.cause ??= cause;
    return this.connection().disconnect();
  }

  /** Runs a client's request in a process whose home is writable only if it should be. */
  async during<T>(
    { tenant, tool }: { readonly tenant: Snapshot; readonly tool?: PinnedTool },
    work: () => Promise<T>,
  ): Promise<T> {
    const use = useOf(tool);
    await this.suitHome(tenant, use);
    if (this.calls++ === 0 || this.use === 'read') this.use = use;
    try {
      return await work();
    } catch (error) {
      const isFull = this.isHomeFull || (!this.running && this.latest?.cause === 'home_full');
      throw isFull && error instanceof ServerFailure
        ? new ServerFailure(error.kind, `${error.message}; ${HOME_IS_FULL}`, error.facts)
        : error;
    } finally {
      if (--this.calls === 0) this.use = 'read';
      if (use !== 'read') this.latest?.home?.meter.mayHaveGrown();
    }
  }

  async takeLoss(): Promise<StateLoss | undefined> {
    const { used, latest } = this;
    this.used = latest;
    if (used && used !== latest) this.untold ??= used.cause ?? 'exited';
    if (!this.isUseNoted) await this.noteUse();
    const { untold } = this;
    this.untold = undefined;
    return untold;
  }

  giveBack(loss: StateLoss): void {
    this.untold ??= loss;
  }

  private get running(): Run | undefined {
    return this.connection().isConnected && !this.latest?.cause ? this.latest : undefined;
  }

  /** The call has run, so a failure here must not lose its answer. The next call tries again. */
  private async noteUse(): Promise<void> {
    const { services, tenantId, server, session } = this;
    this.isUseNoted = true;
    try {
      const before = await services.database.forTenant(tenantId, (tx) =>
        noteProcessUse(tx, server, session.key),
      );
      if (before) this.untold ??= before === server.revision ? 'restart' : 'settings_changed';
    } catch {
      this.isUseNoted = false;
    }
  }

  /** The process is replaced only between calls, when it is not between truncating a file and writing it. */
  private async suitHome({ version }: Snapshot, use: HomeUse): Promise<void> {
    for (const deadline = performance.now() + WAIT_MS; ; await sleep(LOOK_EVERY_MS)) {
      const run = this.running;
      if (!run?.home) return;
      const { id, meter, writable } = run.home;
      const exists =
        version === this.confirmedVersion ||
        (await this.services.homes.exists(this.tenantId, id).catch(asNotRun));
      const shouldBeWritable = exists && use !== 'read' ? await meter.isWritable(use) : writable;
      if (run !== this.running) continue;
      if (!exists) return this.end('home_reset');
      this.confirmedVersion = version;
      if (shouldBeWritable === writable) return;
      if (this.calls === 0 && this.connection().isIdle)
        return this.end(writable ? 'home_full' : 'home_reopened');
      if (performance.now() < deadline) continue;
      if (writable) throw notRun('its home is full, and an earlier call is still running in it');
      return;
    }
  }
}
