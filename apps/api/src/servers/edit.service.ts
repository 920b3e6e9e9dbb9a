import { Injectable } from '@nestjs/common';
import { Server } from '#libs/database';
import { ServerFailure } from '#libs/mcp';
import { CommandRefused, runsPackage } from '#libs/mcp/sandbox';
import { Accounts, union } from '#libs/upstreams/accounts';
import {
  authOf,
  Dialer,
  isCommand,
  replacedCredentials,
  sealTarget,
  ServerProber,
  withPackage,
  withReplacedCredentials,
} from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { confirmConnector } from '../connectors/connector-views.js';
import { invalidField, Problem } from '../http/problem.js';
import { keyOf } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { scopesSchema } from './auth.schemas.js';
import { applyProbe } from './pins.js';
import { touchesTarget } from './retarget.js';
import { ServerAuth } from './server-auth.js';
import { ServerViews, summary } from './server-views.js';
import type { EditServer, SavedServer } from './servers.schemas.js';
import {
  ownerOf,
  putOff,
  settleMounts,
  storedServer,
  unchanged,
  unlinkAll,
  type StoredServer,
} from './stored-server.js';

/** Changes a server's settings, its address or its package. */
@Injectable()
export class EditService {
  constructor(
    private readonly store: TenantStore,
    private readonly prober: ServerProber,
    private readonly auth: ServerAuth,
    private readonly accounts: Accounts,
    private readonly views: ServerViews,
    private readonly dialer: Dialer,
  ) {}

  async edit(actor: Actor, name: string, body: EditServer): Promise<SavedServer> {
    const stored = await this.store.withKeys(actor, (tx) => storedServer(tx, name));
    return this.change(actor, stored, body).finally(() => settleMounts(this.dialer, stored.seen));
  }

  async updatePackage(actor: Actor, name: string): Promise<SavedServer> {
    const stored = await this.store.withKeys(actor, (tx) => storedServer(tx, name));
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
    const stored = await this.store.withKeys(actor, (tx) => storedServer(tx, name));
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
      await confirmConnector(tx, target);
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
        saved: await this.views.saved(tx, actor, name, [
          ...warnings,
          ...((applied ?? probe)?.warnings ?? []),
        ]),
        unlinked,
      };
    });
    void this.accounts.revoke(unlinked);
    return saved;
  }
}
