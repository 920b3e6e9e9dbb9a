import { lockName, type TenantTransaction } from '#libs/database';

/** Whoever writes a tenant's webhooks, cursor or deliveries takes this first, and never sends under it. */
export async function lockWebhooks({ manager, tenantId }: TenantTransaction): Promise<void> {
  await lockName(manager, `webhooks/${tenantId}`);
}
