import { Injectable } from '@nestjs/common';
import { Server, ServerLogLine } from '#libs/database';
import { ServerFailure } from '#libs/mcp';
import { Accounts } from '#libs/upstreams/accounts';
import {
  Dialer,
  NoTokenToProbe,
  saveHealth,
  ServerProber,
  storedProfile,
} from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type ByNumber, type Page } from '../http/paging.js';
import { pick } from '../http/views.js';
import { keyOf } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { applyProbe, harmlessOf, pinAtLast } from './pins.js';
import { serverByName } from './server-by-name.js';
import { ServerViews, summary } from './server-views.js';
import { LogLineView, type SavedServer, type ServerView } from './servers.schemas.js';
import { settleMounts, storedServer, unchanged, unlinkAll } from './stored-server.js';

/** Reads, refreshes and removes registered servers. */
@Injectable()
export class ServersService {
  constructor(
    private readonly store: TenantStore,
    private readonly prober: ServerProber,
    private readonly accounts: Accounts,
    private readonly views: ServerViews,
    private readonly dialer: Dialer,
  ) {}

  list(actor: Actor, query: ById): Promise<Page<ServerView>> {
    return this.store.withKeys(actor, (tx) =>
      listRows(tx, Server, query, (server) => this.views.of(tx, actor, server)),
    );
  }

  get(actor: Actor, name: string): Promise<ServerView> {
    return this.store.withKeys(actor, async (tx) =>
      this.views.of(tx, actor, await serverByName(tx, name)),
    );
  }

  async refresh(actor: Actor, name: string): Promise<SavedServer> {
    const { seen, current } = await this.store.withKeys(actor, (tx) => storedServer(tx, name));
    const probe = await this.prober
      .probe({ ...seen, target: current }, actor.id)
      .catch(async (error: unknown) => {
        if (error instanceof ServerFailure && !(error instanceof NoTokenToProbe))
          await this.store.read(actor, (tx) => saveHealth(tx, seen.id, error.message));
        throw error;
      });
    const harmless = storedProfile(seen).provisional ? await harmlessOf(probe.tools) : [];
    return this.store.change(actor, async (tx) => {
      const server = await unchanged(tx, seen);
      const pinned = await pinAtLast(tx, server, probe, harmless);
      const { removedTools, warnings } = await applyProbe(tx, await serverByName(tx, name), probe);
      await tx.record('server.refreshed', {
        server: summary(tx, seen),
        removedTools,
        tools: pinned?.map(({ name, digest }) => ({ name, digest })),
      });
      return this.views.saved(tx, actor, name, warnings);
    });
  }

  async remove(actor: Actor, name: string): Promise<void> {
    const { server, unlinked } = await this.store.change(actor, async (tx) => {
      const server = await serverByName(tx, name);
      const unlinked = await unlinkAll(tx, server, 'the server was removed');
      await tx.manager.delete(Server, keyOf(server));
      await tx.record('server.removed', { server: summary(tx, server) });
      return { server, unlinked };
    });
    void this.accounts.revoke(unlinked);
    await settleMounts(this.dialer, server);
  }

  stderr(actor: Actor, name: string, query: ByNumber): Promise<Page<LogLineView>> {
    return this.store.read(actor, async (tx) => {
      const where = { serverId: (await serverByName(tx, name)).id };
      const view = (line: ServerLogLine): LogLineView => pick(LogLineView, line);
      return listRows(tx, ServerLogLine, query, view, { by: 'position', where });
    });
  }
}
