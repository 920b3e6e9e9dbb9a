import { Injectable } from '@nestjs/common';
import { Accounts, union, unlink, type Removed } from '#libs/upstreams/accounts';
import {
  LoginProvider,
  Server,
  ServerLogLine,
  type TenantRow,
  type TenantTransaction,
} from '#libs/database';
import { ServerFailure } from '#libs/mcp';
import { CommandRefused, runsPackage, type Owner } from '#libs/mcp/sandbox';
import {
  asProtected,
  authOf,
  Dialer,
  isCommand,
  NoTokenToProbe,
  noteToolChanges,
  openTarget,
  pinFirstViews,
  replacedCredentials,
  reviewProfile,
  saveHealth,
  saveProbed,
  sealTarget,
  storedProfile,
  withPackage,
  withReplacedCredentials,
  ServerProber,
  type ProbeResult,
  type Target,
} from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type ByNumber, type Page } from '../http/paging.js';
import { invalidField, Problem } from '../http/problem.js';
import { pick } from '../http/views.js';
import { keyOf, newRow } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import { firstPin, harmlessOf, pinAtLast, pinTools, applyProbe } from './pins.js';
import { scopesSchema } from './auth.schemas.js';
import { touchesTarget } from './retarget.js';
import { ServerAuth } from './server-auth.js';
import { checkRoom, serverByName } from './server-by-name.js';
import { ServerViews, summary } from './server-views.js';
import { AddServer, EditServer, LogLineView, SavedServer, ServerView } from './servers.schemas.js';

interface StoredServer {
  readonly seen: Server;
  readonly current: Target;
}

@Injectable()
export class ServersService {
  constructor(
    private readonly store: TenantStore,
    private readonly prober: ServerProber,
    private readonly auth: ServerAuth,
    private readonly accounts: Accounts,
    private readonly views: ServerViews,
    private readonly dialer: Dialer,
  ) {}

  add(actor: Actor, body: AddServer): Promise<SavedServer> {
    const row = newRow(actor);
    return this.register(actor, row, body)
      .catch(async (error: unknown) => {
        await this.dialer.sandbox.discardPackages(ownerOf(row));
        throw error;
      })
      .finally(() => this.settleMounts(row));
  }

  private async register(actor: Actor, row: TenantRow, body: AddServer): Promise<SavedServer> {
    const { name, enabled, timeout, sampling, roots, validation, onTextChange } = body;
    const settings = { timeout, sampling, roots, validation, onTextChange };
    await this.store.read(actor, (tx) => checkRoom(tx, name));
    const { target: given, warnings: ofTarget } = await this.auth.retarget(
      actor,
      name,
      undefined,
      body,
    );
    const target = await withPackage(this.dialer.sandbox, ownerOf(row), given);
    const { profile, tools, views, warnings, stderr } = await this.prober
      .probe({ ...row, name, target, settings })
      .catch(putOff);
    const harmless = await harmlessOf(tools);

    return this.store.change(actor, async (tx) => {
      await checkRoom(tx, name);
      const sealedTarget = sealTarget(tx.keyring, row.id, target);
      const server: Server = {
        ...row,
        name,
        enabled,
        settings,
        sealedTarget,
        profile: JSON.stringify(reviewProfile(profile)),
        health: {},
        recheckedAt: row.createdAt,
      };
      await tx.manager.insert(Server, server);
      await pinTools(tx, server, harmless.map(firstPin));
      const ofViews = await pinFirstViews(tx, server.id, views);
      const allWarnings = [...warnings, ...ofViews.warnings];
      if (!profile.provisional) await saveProbed(tx, server.id, allWarnings, stderr);
      await tx.record('server.created', {
        server: summary(tx, server),
        tools: harmless.map(({ name, digest }) => ({ name, digest })),
        views: ofViews.pinned.length > 0 ? ofViews.pinned : undefined,
      });
      await noteToolChanges(tx, tx.keyring, server, tools, { by: 'refresh' });
      return this.saved(tx, actor, name, [...ofTarget, ...allWarnings]);
    });
  }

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

  async edit(actor: Actor, name: string, body: EditServer): Promise<SavedServer> {
    const stored = await this.read(actor, name);
    return this.change(actor, stored, body).finally(() => this.settleMounts(stored.seen));
  }

  async updatePackage(actor: Actor, name: string): Promise<SavedServer> {
    const stored = await this.read(actor, name);
    if (!isCommand(stored.current) || !runsPackage(stored.current))
      throw new Problem('conflict', 'This server runs no package of npx or uvx.');
    const pin = stored.current.package;
    return this.change(actor, stored, {}, true).catch((error: unknown) => {
      if (!(error instanceof ServerFailure) || !pin) throw error;
      throw new Problem(
        error.cause instanceof CommandRefused ? 'command_not_allowed' : 'server_unavailable',
        `The update failed, so ${name} stays at ${pin.name} ${pin.version}: ${error.message}.`,
      );
    });
  }

  /** Keeps the rest of `auth`, which an edit would have to give again. */
  async grantScopes(actor: Actor, name: string, wanted: readonly string[]): Promise<SavedServer> {
    const stored = await this.read(actor, name);
    const auth = authOf(stored.current);
    if (!auth || auth.settings.type === 'personal')
      throw new Problem(
        'conflict',
        auth
          ? 'Each person grants scopes to their own account, by the link in a refused call.'
          : 'This server has no auth, so it has no scopes.',
      );
    const scopes = union(await this.auth.scopesInUse(auth), wanted);
    if (!scopesSchema.safeParse(scopes).success)
      throw invalidField('scopes', 'would make more than 100 in all');
    return this.change(actor, stored, { auth: { ...auth.settings, scopes } });
  }

  private async change(
    actor: Actor,
    { seen, current }: StoredServer,
    body: EditServer,
    updatesPackage = false,
  ): Promise<SavedServer> {
    const { name } = seen;
    const retargets = updatesPackage || touchesTarget(body);
    const { target: given, warnings } = await this.auth.retarget(actor, name, current, body);
    const target = retargets
      ? await withPackage(this.dialer.sandbox, ownerOf(seen), given, updatesPackage)
      : given;
    const { timeout = seen.settings.timeout, sampling = seen.settings.sampling } = body;
    const { roots = seen.settings.roots, validation = seen.settings.validation } = body;
    const { onTextChange = seen.settings.onTextChange } = body;
    const settings = { timeout, sampling, roots, validation, onTextChange };
    // A server may have more tools for a client that can do more. Switching off must work even when it is down.
    const grows = (sampling && !seen.settings.sampling) || (roots && !seen.settings.roots);
    const probe =
      retargets || grows
        ? await this.prober.probe({ ...seen, target, settings }, actor.id).catch(putOff)
        : undefined;

    const { saved, unlinked } = await this.store.change(actor, async (tx) => {
      const before = await unchanged(tx, seen);
      const sealedTarget = retargets
        ? sealTarget(tx.keyring, before.id, withReplacedCredentials(current, target))
        : before.sealedTarget;
      const changes = { enabled: body.enabled ?? before.enabled, settings, sealedTarget };
      await tx.manager.update(Server, keyOf(before), changes);
      const applied =
        probe && !probe.profile.provisional
          ? await applyProbe(tx, { ...before, settings }, probe)
          : undefined;
      await tx.record('server.updated', {
        server: summary(tx, { ...before, ...changes }),
        before: summary(tx, before),
        changed: updatesPackage ? ['package'] : Object.keys(body),
        removedTools: applied?.removedTools,
      });
      const credentials = replacedCredentials(current, target);
      if (credentials.length > 0)
        await tx.record('server.credential_rotated', { server: name, credentials });
      const unlinked =
        authOf(current)?.binding === authOf(target)?.binding
          ? []
          : await unlinkAll(tx, before, "the server's address or auth was changed");
      const links = unlinked.filter(({ wasLinked }) => wasLinked).length;
      if (links > 0) warnings.push(`its linked accounts (${links}) must be linked again`);
      return {
        saved: await this.saved(tx, actor, name, [
          ...warnings,
          ...((applied ?? probe)?.warnings ?? []),
        ]),
        unlinked,
      };
    });
    void this.accounts.revoke(unlinked);
    return saved;
  }

  async refresh(actor: Actor, name: string): Promise<SavedServer> {
    const { seen, current } = await this.read(actor, name);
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
      return this.saved(tx, actor, name, warnings);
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
    await this.settleMounts(server);
  }

  stderr(actor: Actor, name: string, query: ByNumber): Promise<Page<LogLineView>> {
    return this.store.read(actor, async (tx) => {
      const where = { serverId: (await serverByName(tx, name)).id };
      const view = (line: ServerLogLine): LogLineView => pick(LogLineView, line);
      return listRows(tx, ServerLogLine, query, view, { by: 'position', where });
    });
  }

  /** A probe claims its folders, whether or not the server is then saved. A failure only keeps them for longer. */
  private settleMounts({ tenantId, id }: TenantRow): Promise<void> {
    return this.dialer.mounts.settle(tenantId, id).catch(() => undefined);
  }

  private read(actor: Actor, name: string): Promise<StoredServer> {
    return this.store.withKeys(actor, async (tx) => {
      const seen = await serverByName(tx, name);
      return { seen, current: openTarget(tx.keyring, seen) };
    });
  }

  private async saved(
    tx: Work,
    actor: Actor,
    name: string,
    warnings: readonly string[],
  ): Promise<SavedServer> {
    const view = await this.views.of(tx, actor, await serverByName(tx, name));
    const lacksLogin =
      view.auth?.type === 'personal' &&
      !(await tx.manager.existsBy(LoginProvider, { tenantId: tx.tenantId }));
    const more = lacksLogin ? ['nobody can link an account until company login is set up'] : [];
    return { ...view, warnings: [...warnings, ...more] };
  }
}

const ownerOf = ({ tenantId, id }: TenantRow): Owner => ({ tenantId, serverId: id });

/** A server that only callers can talk to is saved without a probe. */
function putOff(error: unknown): ProbeResult {
  if (error instanceof NoTokenToProbe) return error.probe;
  throw error;
}

async function unlinkAll(tx: Work, row: Server, cause: string): Promise<Removed[]> {
  const server = asProtected(tx.keyring, row);
  return server ? unlink(tx, server, [{}], cause) : [];
}

/** A probe happens outside any transaction, and what it rested on may have changed since. */
async function unchanged(tx: TenantTransaction, seen: Server): Promise<Server> {
  const server = await serverByName(tx, seen.name);
  if (
    server.sealedTarget.equals(seen.sealedTarget) &&
    JSON.stringify(server.settings) === JSON.stringify(seen.settings)
  )
    return server;
  throw new Problem(
    'conflict',
    'Someone else changed this server meanwhile. Read it and try again.',
  );
}
