import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#libs/platform/config';
import { Webhook, WebhookDelivery } from '#libs/database';
import {
  allowedPerMinute,
  lockWebhooks,
  newSecret,
  queueTest,
  sealSecret,
  sealUrl,
  setEnabled,
  syncCursor,
  WEBHOOK_LIMITS,
} from '#libs/exports/webhooks';
import { CONFIG } from '#libs/nest';
import { JobQueue } from '#libs/platform/queue';
import type { Actor } from '../access/actor.js';
import { requireAllowedAddress } from '../http/allowed-address.js';
import { endOf } from '../http/fields.js';
import { listRows, NEWEST_FIRST, type ById, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import {
  deliveryView,
  webhookView,
  AddWebhook,
  DeliveryQuery,
  DeliveryView,
  EditWebhook,
  NewWebhook,
  RotateSecret,
  WebhookView,
} from './webhooks.schemas.js';

@Injectable()
export class WebhooksService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  add(actor: Actor, { url, ...settings }: AddWebhook): Promise<NewWebhook> {
    requireAllowedAddress(url, this.config);
    return this.change(actor, async (tx) => {
      await requireFewerThan(tx, WEBHOOK_LIMITS.webhooksPerTenant, Webhook, 'webhooks');
      const [base, secret] = [newRow(tx), newSecret()];
      const row: Webhook = {
        ...base,
        ...settings,
        ...sealUrl(tx.keyring, base.id, url),
        sealedSecret: sealSecret(tx.keyring, base.id, secret),
        sealedPreviousSecret: null,
        previousSecretUntil: null,
        enabledSince: base.createdAt,
        freeAt: base.createdAt,
      };
      await tx.manager.insert(Webhook, row);
      await syncCursor(tx);
      await tx.record('webhook.created', { webhook: webhookView(row) });
      return { ...webhookView(row), secret };
    });
  }

  list(actor: Actor, query: ById): Promise<Page<WebhookView>> {
    return this.store.read(actor, (tx) => listRows(tx, Webhook, query, webhookView));
  }

  async get(actor: Actor, id: string): Promise<WebhookView> {
    return webhookView(await this.store.read(actor, (tx) => rowById(tx, Webhook, id, 'webhook')));
  }

  edit(actor: Actor, id: string, body: EditWebhook): Promise<WebhookView> {
    const { url, enabled, ...settings } = body;
    if (url !== undefined) requireAllowedAddress(url, this.config);
    return this.change(actor, async (tx) => {
      const row = await rowById(tx, Webhook, id, 'webhook');
      const before = webhookView(row);
      // The rest that one receiver asked for does not bind the next.
      const moved = url !== undefined && {
        ...sealUrl(tx.keyring, row.id, url),
        freeAt: new Date(),
      };
      const changes = { ...settings, ...moved };
      if (Object.keys(changes).length > 0) await tx.manager.update(Webhook, keyOf(row), changes);
      if (enabled !== undefined && enabled !== before.enabled) await setEnabled(tx, id, enabled);
      const webhook = webhookView(await rowById(tx, Webhook, id, 'webhook'));
      await tx.record('webhook.updated', { webhook, before, urlReplaced: url !== undefined });
      return webhook;
    });
  }

  rotateSecret(actor: Actor, id: string, { overlap }: RotateSecret): Promise<NewWebhook> {
    return this.change(actor, async (tx) => {
      const row = await rowById(tx, Webhook, id, 'webhook');
      const [secret, previousSecretUntil] = [newSecret(), endOf(overlap)];
      const changes = {
        sealedSecret: sealSecret(tx.keyring, row.id, secret),
        sealedPreviousSecret: previousSecretUntil && row.sealedSecret,
        previousSecretUntil,
      };
      await tx.manager.update(Webhook, keyOf(row), changes);
      const webhook = webhookView({ ...row, ...changes });
      await tx.record('webhook.secret_rotated', { webhook, overlap });
      return { ...webhook, secret };
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.change(actor, async (tx) => {
      const row = await rowById(tx, Webhook, id, 'webhook');
      await tx.manager.delete(Webhook, keyOf(row));
      await syncCursor(tx);
      await tx.record('webhook.removed', { webhook: webhookView(row) });
    });
  }

  async test(actor: Actor, id: string): Promise<DeliveryView> {
    const delivery = await this.store.withKeys(actor, async (tx) => {
      await lockWebhooks(tx);
      const webhook = await rowById(tx, Webhook, id, 'webhook');
      if (!webhook.enabledSince)
        throw new Problem('conflict', 'The webhook is disabled. Enable it first.');
      const queued = await queueTest(tx, webhook);
      if (!queued) {
        const perMinute = allowedPerMinute(webhook.format, 'webhook.test');
        throw new Problem(
          'limit_reached',
          `A webhook takes ${perMinute} test messages a minute, and ${WEBHOOK_LIMITS.waitingPerType} may be waiting.`,
        );
      }
      await tx.record('webhook.tested', { webhook: { id: webhook.id }, deliveryId: queued.id });
      return queued;
    });
    this.jobs.wake('deliver', { tenantId: delivery.tenantId, id: delivery.webhookId });
    return deliveryView(delivery);
  }

  deliveries(actor: Actor, id: string, query: DeliveryQuery): Promise<Page<DeliveryView>> {
    const { status } = query;
    return this.store.read(actor, async (tx) => {
      const { id: webhookId } = await rowById(tx, Webhook, id, 'webhook');
      const where = { webhookId, ...(status && { status }) };
      return listRows(tx, WebhookDelivery, query, deliveryView, { ...NEWEST_FIRST, where });
    });
  }

  private change<T>(actor: Actor, work: (tx: Work) => Promise<T>): Promise<T> {
    return this.store.change(actor, async (tx) => {
      await lockWebhooks(tx);
      return work(tx);
    });
  }
}
