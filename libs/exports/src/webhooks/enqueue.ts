import { v7 as uuid } from 'uuid';
import {
  Webhook,
  WebhookDelivery,
  type NoticeType,
  type TenantTransaction,
  type WebhookEvent,
} from '#libs/database';
import { allowedPerMinute, MINUTE, WEBHOOK_LIMITS } from './limits.js';
import { lockWebhooks } from './lock.js';
import type { PendingNotice, Notice } from './notice.js';

function newDelivery(
  { tenantId, id: webhookId }: Webhook,
  notice: Notice,
  eventId: string | null = null,
): WebhookDelivery {
  const now = new Date();
  return {
    tenantId,
    id: uuid(),
    createdAt: now,
    webhookId,
    eventId,
    type: notice.type,
    notice: JSON.stringify(notice),
    status: 'pending',
    tries: 0,
    attempts: [],
    dueAt: now,
  };
}

/** Answers whether one more of a type fits, and counts it if so. */
async function allowanceOf(
  { manager, tenantId }: TenantTransaction,
  { id, format }: Webhook,
): Promise<(type: NoticeType) => boolean> {
  const rows = await manager.query<{ type: NoticeType; recent: number; waiting: number }[]>(
    `SELECT type, count(*) FILTER (WHERE created_at BETWEEN $3 AND $4) AS recent,
            count(*) FILTER (WHERE status = 'pending') AS waiting
     FROM webhook_deliveries WHERE tenant_id = $1 AND webhook_id = $2 GROUP BY type`,
    // Rows from before a clock stepped back must not use up the allowance until it is there again.
    [tenantId, id, new Date(Date.now() - MINUTE), new Date(Date.now() + MINUTE)],
  );
  const used = new Map(rows.map(({ type, ...counts }) => [type, counts]));
  return (type) => {
    const { recent, waiting } = used.get(type) ?? { recent: 0, waiting: 0 };
    if (recent >= allowedPerMinute(format, type) || waiting >= WEBHOOK_LIMITS.waitingPerType)
      return false;
    used.set(type, { recent: recent + 1, waiting: waiting + 1 });
    return true;
  };
}

/** A summary collects for a minute, and never changes once a receiver may have seen it. */
async function summarise(
  { manager, tenantId }: TenantTransaction,
  webhook: Webhook,
  leftOut: readonly WebhookEvent[],
): Promise<void> {
  const type = 'webhook.summary';
  const open = await manager.findOneBy(WebhookDelivery, {
    tenantId,
    webhookId: webhook.id,
    type,
    status: 'pending',
    tries: 0,
  });
  const notice: Notice<typeof type> = open
    ? (JSON.parse(open.notice) as Notice<typeof type>)
    : { type, timestamp: new Date().toISOString(), data: { counts: {} } };
  const { counts } = notice.data;
  for (const event of leftOut) counts[event] = (counts[event] ?? 0) + 1;

  if (open) {
    const key = { tenantId, id: open.id };
    await manager.update(WebhookDelivery, key, { notice: JSON.stringify(notice) });
  } else {
    const dueAt = new Date(Date.now() + MINUTE);
    await manager.insert(WebhookDelivery, { ...newDelivery(webhook, notice), dueAt });
  }
}

function wants(
  { events, enabledSince }: Webhook,
  { type, timestamp }: PendingNotice['notice'],
): boolean {
  if (!events.includes(type) || enabledSince === null) return false;
  // If it seems to be enabled in the future, the clock has stepped back since.
  return new Date(timestamp) >= enabledSince || enabledSince > new Date();
}

/** Queues the news for each webhook that wants it, and returns the ids of those that got any. */
export async function announce(
  tx: TenantTransaction,
  notices: readonly PendingNotice[],
): Promise<string[]> {
  if (notices.length === 0) return [];
  const { manager, tenantId } = tx;
  await lockWebhooks(tx);
  const due: string[] = [];
  for (const webhook of await manager.findBy(Webhook, { tenantId })) {
    const wanted = notices.filter(({ notice }) => wants(webhook, notice));
    if (wanted.length === 0) continue;
    const fits = await allowanceOf(tx, webhook);
    const rows: WebhookDelivery[] = [];
    const leftOut: WebhookEvent[] = [];
    for (const { notice, eventId } of wanted) {
      if (fits(notice.type)) rows.push(newDelivery(webhook, notice, eventId));
      else leftOut.push(notice.type);
    }
    if (leftOut.length > 0) await summarise(tx, webhook, leftOut);
    if (rows.length === 0) continue;
    // After a chain was rewritten, part of it is read twice.
    await manager
      .createQueryBuilder()
      .insert()
      .into(WebhookDelivery)
      .values(rows)
      .orIgnore()
      .execute();
    due.push(webhook.id);
  }
  return due;
}

/** None if the webhook has had too many. Needs the lock. */
export async function queueTest(
  tx: TenantTransaction,
  webhook: Webhook,
): Promise<WebhookDelivery | undefined> {
  const fits = await allowanceOf(tx, webhook);
  if (!fits('webhook.test')) return undefined;
  const delivery = newDelivery(webhook, {
    type: 'webhook.test',
    timestamp: new Date().toISOString(),
    data: { webhookId: webhook.id },
  });
  await tx.manager.insert(WebhookDelivery, delivery);
  return delivery;
}
