import { IsNull, LessThanOrEqual, Not } from 'typeorm';
import { Webhook, WebhookDelivery, type NoticeType, type TenantTransaction } from '#libs/database';
import { GAP_MS, RETRY_DELAYS_MS, WEBHOOK_LIMITS } from './limits.js';
import { lockWebhooks } from './lock.js';
import type { Sent } from './post.js';

export interface LeasedDelivery {
  readonly webhook: Webhook;
  readonly delivery: WebhookDelivery;
}

/** Longer than any attempt. If its worker dies, another takes the webhook after this. */
const LEASE_MS = WEBHOOK_LIMITS.timeoutMs + 5000;
const REST_AFTER_FAILURE_MS = 1000;
const CAN_WAIT: readonly NoticeType[] = ['threat.alert', 'tool.changed', 'webhook.summary'];

const inMs = (ms: number): Date => new Date(Date.now() + ms);

/** Takes the most urgent delivery that is due. A webhook has one request under way at a time. */
export async function claim(
  tx: TenantTransaction,
  id: string,
): Promise<LeasedDelivery | undefined> {
  const { manager, tenantId } = tx;
  await lockWebhooks(tx);
  const passed = LessThanOrEqual(new Date());
  const free = { tenantId, id, enabledSince: Not(IsNull()), freeAt: passed };
  const webhook = await manager.findOneBy(Webhook, free);
  const delivery =
    webhook &&
    (await manager
      .createQueryBuilder(WebhookDelivery, 'd')
      .where({ tenantId, webhookId: id, status: 'pending', dueAt: passed })
      .orderBy('d.type = ANY (:canWait)')
      // A first retry keeps its time. Later ones yield, so that a receiver that is back hears of the present first.
      .addOrderBy('d.tries <> 1')
      .addOrderBy('d.tries')
      .addOrderBy('d.id')
      .setParameter('canWait', CAN_WAIT)
      .limit(1)
      .getOne());
  if (!delivery) return undefined;

  const [freeAt, tries] = [inMs(LEASE_MS), delivery.tries + 1];
  await manager.update(Webhook, { tenantId, id }, { freeAt });
  await manager.update(WebhookDelivery, { tenantId, id: delivery.id }, { tries });
  return { webhook: { ...webhook, freeAt }, delivery: { ...delivery, tries } };
}

/** Logs an attempt, plans the next if there is to be one, and lets go of the webhook. */
export async function settle(
  tx: TenantTransaction,
  { webhook, delivery }: LeasedDelivery,
  { attempt, restMs }: Sent,
): Promise<void> {
  const { manager, tenantId } = tx;
  await lockWebhooks(tx);
  const rest = attempt.error ? Math.max(restMs, REST_AFTER_FAILURE_MS) : GAP_MS[webhook.format];
  const stillOurs = { tenantId, id: webhook.id, freeAt: webhook.freeAt };
  await manager.update(Webhook, stillOurs, { freeAt: inMs(rest) });

  const key = { tenantId, id: delivery.id };
  const current = await manager.findOneBy(WebhookDelivery, key);
  if (!current) return;
  const attempts = [...current.attempts, attempt];
  const delay = current.status === 'pending' ? RETRY_DELAYS_MS[delivery.tries - 1] : undefined;
  if (!attempt.error || current.status === 'delivered') {
    await manager.update(WebhookDelivery, key, { attempts, status: 'delivered', dueAt: null });
  } else if (delay === undefined) {
    await manager.update(WebhookDelivery, key, { attempts, status: 'failed', dueAt: null });
  } else {
    // With jitter, so that what failed together does not return together.
    const dueAt = inMs(Math.max(rest, delay * (1 + Math.random() / 5)));
    await manager.update(WebhookDelivery, key, { attempts, dueAt });
  }
}
