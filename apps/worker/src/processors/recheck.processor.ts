import { Processor } from '@nestjs/bullmq';
import { LessThan } from 'typeorm';
import { Accounts } from '#libs/upstreams/accounts';
import { openTunnels } from '#libs/upstreams/connectors';
import { lockTenant, raiseVersion, Server, type TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { ServerFailure } from '#libs/mcp';
import type { Jobs } from '#libs/platform/queue';
import {
  announceExpiry,
  Dialer,
  NoTokenToProbe,
  noteListed,
  noteProfile,
  noteToolChanges,
  noteViewChanges,
  openTarget,
  saveHealth,
  saveProbed,
  ServerProber,
  type ProbeResult,
} from '#libs/upstreams/servers';
import { WorkerContext } from '../worker-context.js';
import { JobProcessor, WORKER_OPTIONS } from './job-processor.js';

/** Notices the changes that a server does not announce, and that nobody has listed. */
@Processor('recheck', WORKER_OPTIONS)
export class RecheckProcessor extends JobProcessor<'recheck'> {
  private readonly prober: ServerProber;

  constructor(context: WorkerContext) {
    super(context);
    const { config, database, log, stopping } = context;
    const tunnels = openTunnels(config, log);
    const dialer = new Dialer(config, database, tunnels);
    const accounts = new Accounts(database, config, tunnels);
    this.prober = new ServerProber(dialer, accounts, database, config);
    stopping.addEventListener('abort', () => {
      void Promise.all([dialer.close(), accounts.close(), tunnels.close()]);
    });
  }

  protected async run({ tenantId, id }: Jobs['recheck']): Promise<void> {
    const { database, config, stopping } = this.context;
    const claimed = await database.forTenant(tenantId, async (tx) => {
      const due = {
        tenantId,
        id,
        enabled: true,
        recheckedAt: LessThan(new Date(Date.now() - config.recheckIntervalMs)),
      };
      const { affected } = await tx.manager.update(Server, due, { recheckedAt: new Date() });
      return affected
        ? {
            server: await tx.manager.findOneByOrFail(Server, { tenantId, id }),
            keyring: await Keyring.load(tx, config.masterKey),
          }
        : undefined;
    });
    if (!claimed) return;

    const { server, keyring } = claimed;
    await announceExpiry(database, keyring, server);
    try {
      const probe = await this.prober.probe({ ...server, target: openTarget(keyring, server) });
      await database.forTenant(tenantId, (tx) => note(tx, keyring, server, probe));
    } catch (error) {
      // Its callers' own connections still compare its tools with the pins.
      if (error instanceof NoTokenToProbe) return;
      if (!(error instanceof ServerFailure) || stopping.aborted) throw error;
      await database.forTenant(tenantId, (tx) => saveHealth(tx, id, error.message));
    }
  }
}

async function note(
  tx: TenantTransaction,
  keyring: Keyring,
  probed: Server,
  { profile, tools, views, warnings }: ProbeResult,
): Promise<void> {
  const { manager, tenantId } = tx;
  await lockTenant(tx);
  const server = await manager.findOneBy(Server, { tenantId, id: probed.id });
  if (!server?.sealedTarget.equals(probed.sealedTarget)) return;

  const ofViews = await noteViewChanges(tx, keyring, server, views, 'recheck');
  await saveProbed(tx, server.id, [...warnings, ...ofViews.warnings]);
  const changed = [
    await noteListed(tx, server.id, tools),
    await noteToolChanges(tx, keyring, server, tools, { by: 'recheck' }),
    ofViews.hasNews,
    await noteProfile(tx, keyring, server, profile),
  ];
  if (changed.includes(true)) await raiseVersion(tx);
}
