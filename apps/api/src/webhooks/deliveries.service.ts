import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { Webhook, WebhookDelivery } from '#libs/database';
import { JobQueue } from '#libs/platform/queue';
import { allowedPerMinute, lockWebhooks, queueTest, WEBHOOK_LIMITS } from '#libs/exports/webhooks';
import type { Actor } from '../access/actor.js';
import { toPage, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { deliveryView, type DeliveryQuery, type DeliveryView } from './webhooks.schemas.js';

@Injectable()
export class DeliveriesService {
  constructor(
    private readonly store: TenantStore,
    private readonly jobs: JobQueue,
  ) {}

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

  list(actor: Actor, id: string, query: DeliveryQuery): Promise<Page<DeliveryView>> {
    const { status, cursor, limit } = query;
    return this.store.read(actor, async (tx) => {
      const { tenantId, id: webhookId } = await rowById(tx, Webhook, id, 'webhook');
      const rows = await tx.manager.find(WebhookDelivery, {
        where: {
          tenantId,
          webhookId,
          ...(status && { status }),
          ...(cursor && { id: LessThan(cursor) }),
        },
        order: { id: 'DESC' },
        take: limit + 1,
      });
      return toPage(rows, query, (row) => row.id, deliveryView);
    });
  }
}
