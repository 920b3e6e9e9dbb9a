import { confirmedTime, type Database } from '#libs/database';
import { MINUTE, WEBHOOK_LIMITS } from './limits.js';
import { lockWebhooks } from './lock.js';

/** Keeps each delivery log within its age and its length. */
export async function pruneLogs(database: Database): Promise<void> {
  const { logAgeMs, logEntries } = WEBHOOK_LIMITS;
  // Not by this worker's clock, a jump of which would delete the deliveries that still wait.
  const oldest = new Date((await confirmedTime(database)).getTime() - logAgeMs);
  const overgrown = await database.acrossTenants<{ tenant: string; id: string }>(
    'SELECT * FROM webhooks_to_prune($1, $2)',
    [oldest, logEntries],
  );
  for (const { tenant, id } of overgrown) {
    await database.forTenant(tenant, async (tx) => {
      await lockWebhooks(tx);
      // The last minute's rows stay, since allowances are counted from them.
      await tx.manager.query(
        `DELETE FROM webhook_deliveries WHERE tenant_id = $1 AND webhook_id = $2
           AND (created_at < $3 OR created_at < $4 AND id IN (
             SELECT id FROM webhook_deliveries WHERE tenant_id = $1 AND webhook_id = $2 AND status <> 'pending'
             ORDER BY id DESC OFFSET $5))`,
        [tenant, id, oldest, new Date(Date.now() - MINUTE), logEntries],
      );
    });
  }
}
