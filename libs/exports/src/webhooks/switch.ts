import { IsNull, Not } from 'typeorm';
import {
  AuditHead,
  Webhook,
  WebhookCursor,
  WebhookDelivery,
  type TenantTransaction,
} from '#libs/database';

/** Has the chain followed from its present end, for as long as a webhook is enabled. Needs the lock. */
export async function syncCursor({ manager, tenantId }: TenantTransaction): Promise<void> {
  if (!(await manager.existsBy(Webhook, { tenantId, enabledSince: Not(IsNull()) }))) {
    await manager.delete(WebhookCursor, { tenantId });
  } else if (!(await manager.existsBy(WebhookCursor, { tenantId }))) {
    const head = await manager.findOneBy(AuditHead, { tenantId });
    const { seq, hash } = head ?? { seq: 0, hash: Buffer.alloc(0) };
    await manager.insert(WebhookCursor, { tenantId, seq, hash, movedAt: new Date() });
  }
}

/** A webhook that is enabled again starts from now, so what was waiting for it fails. Needs the lock. */
export async function setEnabled(
  tx: TenantTransaction,
  id: string,
  enabled: boolean,
): Promise<void> {
  const { manager, tenantId } = tx;
  await manager.update(Webhook, { tenantId, id }, { enabledSince: enabled ? new Date() : null });
  if (!enabled) {
    const waiting = { tenantId, webhookId: id, status: 'pending' as const };
    await manager.update(WebhookDelivery, waiting, { status: 'failed', dueAt: null });
  }
  await syncCursor(tx);
}
