import { Injectable } from '@nestjs/common';
import { Server, type TenantRow } from '#libs/database';
import {
  Dialer,
  noteToolChanges,
  pinFirstViews,
  reviewProfile,
  saveProbed,
  sealTarget,
  ServerProber,
  withPackage,
} from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { confirmConnector } from '../connectors/connector-views.js';
import { newRow } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { firstPin, harmlessOf, pinTools } from './pins.js';
import { ServerAuth } from './server-auth.js';
import { checkRoom } from './server-by-name.js';
import { ServerViews, summary } from './server-views.js';
import type { AddServer, SavedServer } from './servers.schemas.js';
import { ownerOf, putOff, settleMounts } from './stored-server.js';

/** Probes a new server, stores it and pins its tools. */
@Injectable()
export class RegistrationService {
  constructor(
    private readonly store: TenantStore,
    private readonly prober: ServerProber,
    private readonly auth: ServerAuth,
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
      .finally(() => settleMounts(this.dialer, row));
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
      await confirmConnector(tx, target);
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
      return this.views.saved(tx, actor, name, [...ofTarget, ...allWarnings]);
    });
  }
}
