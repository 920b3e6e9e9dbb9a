import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#libs/platform/config';
import { AuditHead, SiemDestination, type TenantTransaction } from '#libs/database';
import {
  cursorAfter,
  lagOf,
  openSiemEndpoint,
  PUSH_LIMITS,
  sealSiemEndpoint,
  type SiemEndpoint,
} from '#libs/exports/siem';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { requireAllowedAddress } from '../http/allowed-address.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { invalidField } from '../http/problem.js';
import { retarget } from '../servers/retarget.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import {
  destinationView,
  settingsOf,
  AddDestination,
  DestinationView,
  EditDestination,
  EditedDestination,
} from './siem.schemas.js';

const find = (tx: TenantTransaction, id: string): Promise<SiemDestination> =>
  rowById(tx, SiemDestination, id, 'SIEM destination');

const viewOf = async (tx: TenantTransaction, row: SiemDestination): Promise<DestinationView> =>
  destinationView(row, await lagOf(tx, row));

async function cursorFor(
  tx: TenantTransaction,
  start: AddDestination['start'],
): ReturnType<typeof cursorAfter> {
  const last = (await tx.manager.findOneBy(AuditHead, { tenantId: tx.tenantId }))?.seq ?? 0;
  if (start !== 'now' && start > last + 1)
    throw invalidField('start', `must be at most ${last + 1}, the next record`);
  return cursorAfter(tx, start === 'now' ? last : start - 1);
}

/** As with a server, stored headers do not follow to another origin. */
function retargeted(
  { keyring }: Work,
  row: SiemDestination,
  { url, headers }: EditDestination,
): { target?: SiemEndpoint; warnings: string[] } {
  // Without opening the old one, so that a damaged one can be replaced.
  if (url && headers) return { target: { url, headers }, warnings: [] };
  if (!url && !headers) return { warnings: [] };
  const { target, warnings } = retarget(openSiemEndpoint(keyring, row), { url, headers });
  return { target: 'url' in target ? target : undefined, warnings };
}

/** An edit ends the backoff, but a request that is under way keeps its lease. */
const TRY_AFRESH = {
  revision: () => 'revision + 1',
  failures: 0,
  freeAt: () => 'CASE WHEN lease IS NULL THEN now() ELSE free_at END',
};

@Injectable()
export class SiemService {
  constructor(
    private readonly store: TenantStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  add(
    actor: Actor,
    { url, headers, start, ...settings }: AddDestination,
  ): Promise<DestinationView> {
    requireAllowedAddress(url, this.config);
    return this.store.change(actor, async (tx) => {
      await requireFewerThan(
        tx,
        PUSH_LIMITS.destinationsPerTenant,
        SiemDestination,
        'SIEM destinations',
      );
      const base = newRow(tx);
      const row: SiemDestination = {
        ...base,
        ...settings,
        ...sealSiemEndpoint(tx.keyring, base.id, { url, headers }),
        ...(await cursorFor(tx, start)),
        enabled: true,
        revision: 0,
        lease: null,
        freeAt: base.createdAt,
        failures: 0,
        lastError: null,
        deliveredAt: null,
      };
      await tx.manager.insert(SiemDestination, row);
      await tx.record('siem.created', { siem: settingsOf(row) });
      return viewOf(tx, row);
    });
  }

  list(actor: Actor, query: ById): Promise<Page<DestinationView>> {
    return this.store.read(actor, (tx) =>
      listRows(tx, SiemDestination, query, (row) => viewOf(tx, row)),
    );
  }

  get(actor: Actor, id: string): Promise<DestinationView> {
    return this.store.read(actor, async (tx) => viewOf(tx, await find(tx, id)));
  }

  edit(actor: Actor, id: string, body: EditDestination): Promise<EditedDestination> {
    const { url, headers, start, ...settings } = body;
    if (url !== undefined) requireAllowedAddress(url, this.config);
    return this.store.change(actor, async (tx) => {
      const before = await find(tx, id);
      const { target, warnings } = retargeted(tx, before, body);
      await tx.manager.update(SiemDestination, keyOf(before), {
        ...settings,
        ...(target && sealSiemEndpoint(tx.keyring, before.id, target)),
        ...(start !== undefined && (await cursorFor(tx, start))),
        ...TRY_AFRESH,
      });
      const row = await find(tx, id);
      await tx.record('siem.updated', {
        siem: settingsOf(row),
        before: settingsOf(before),
        start,
        urlReplaced: url !== undefined,
        headersReplaced: headers !== undefined || warnings.length > 0,
      });
      return { ...(await viewOf(tx, row)), warnings };
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const row = await find(tx, id);
      await tx.manager.delete(SiemDestination, keyOf(row));
      await tx.record('siem.removed', { siem: settingsOf(row) });
    });
  }
}
