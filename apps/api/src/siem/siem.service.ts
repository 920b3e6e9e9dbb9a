import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#libs/platform/config';
import {
  AuditHead,
  SiemDestination,
  SiemRejectedEvent,
  type TenantTransaction,
} from '#libs/database';
import {
  countRejected,
  cursorAfter,
  dismissRejected,
  forgetRejectedAfter,
  lagOf,
  PUSH_LIMITS,
  retryRejected,
  sealSiemEndpoint,
} from '#libs/exports/siem';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { requireAllowedAddress } from '../http/allowed-address.js';
import { listRows, type ById, type ByNumber, type Page } from '../http/paging.js';
import { invalidField } from '../http/problem.js';
import { pick } from '../http/views.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { defaultFormat, editedEndpoint, requireUsable } from './endpoint.js';
import {
  destinationView,
  settingsOf,
  AddDestination,
  DestinationView,
  EditDestination,
  EditedDestination,
  RejectedEventView,
} from './siem.schemas.js';

const find = (tx: TenantTransaction, id: string): Promise<SiemDestination> =>
  rowById(tx, SiemDestination, id, 'SIEM destination');

const viewOf = async (tx: TenantTransaction, row: SiemDestination): Promise<DestinationView> =>
  destinationView(row, await lagOf(tx, row), await countRejected(tx, row));

async function cursorFor(
  tx: TenantTransaction,
  start: AddDestination['start'],
): ReturnType<typeof cursorAfter> {
  const last = (await tx.manager.findOneBy(AuditHead, { tenantId: tx.tenantId }))?.seq ?? 0;
  if (start !== 'now' && start > last + 1)
    throw invalidField('start', `must be at most ${last + 1}, the next record`);
  return cursorAfter(tx, start === 'now' ? last : start - 1);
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
    { url, headers, oauth, start, format = defaultFormat(url), ...settings }: AddDestination,
  ): Promise<DestinationView> {
    this.requireAllowed(url, oauth?.tokenUrl);
    requireUsable(format, { url, headers, oauth });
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
        format,
        ...sealSiemEndpoint(tx.keyring, base.id, { url, headers, oauth }),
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

  rejected(actor: Actor, id: string, query: ByNumber): Promise<Page<RejectedEventView>> {
    return this.store.read(actor, async (tx) =>
      listRows(tx, SiemRejectedEvent, query, (row) => pick(RejectedEventView, row), {
        by: 'seq',
        where: { destinationId: (await find(tx, id)).id },
      }),
    );
  }

  edit(actor: Actor, id: string, body: EditDestination): Promise<EditedDestination> {
    const { url, headers, oauth, start, dismissUpTo, ...settings } = body;
    this.requireAllowed(url, oauth?.tokenUrl);
    return this.store.change(actor, async (tx) => {
      const before = await find(tx, id);
      const { endpoint, warnings } = editedEndpoint(tx.keyring, before, body);
      await tx.manager.update(SiemDestination, keyOf(before), {
        ...settings,
        ...(endpoint && sealSiemEndpoint(tx.keyring, before.id, endpoint)),
        ...(start !== undefined && (await cursorFor(tx, start))),
        ...TRY_AFRESH,
      });
      const row = await find(tx, id);
      const dismissed = dismissUpTo && (await dismissRejected(tx, row, dismissUpTo));
      await forgetRejectedAfter(tx, row, row.cursorSeq);
      await retryRejected(tx, row);
      await tx.record('siem.updated', {
        siem: settingsOf(row),
        before: settingsOf(before),
        start,
        urlReplaced: url !== undefined,
        headersReplaced: headers !== undefined || warnings.length > 0,
        oauthReplaced: oauth && true,
        dismissUpTo,
        dismissed,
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

  private requireAllowed(...urls: (string | undefined)[]): void {
    for (const url of urls) if (url !== undefined) requireAllowedAddress(url, this.config);
  }
}
