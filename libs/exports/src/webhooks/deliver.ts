import { IsNull, Not } from 'typeorm';
import { recordEvent } from '#libs/audit';
import type { Config, MasterKey } from '#libs/platform/config';
import { Tenant, Webhook, type Database, type TenantTransaction } from '#libs/database';
import type { Egress } from '#libs/platform/egress';
import { Keyring } from '#libs/keyring';
import { claim, settle, type LeasedDelivery } from './attempts.js';
import { bodyOf } from './body.js';
import type { Notice } from './notice.js';
import { unsent } from './post.js';
import { openEndpoint } from './secrets.js';
import { send, type Message } from './send.js';
import { setEnabled } from './switch.js';

export interface DeliveryContext {
  readonly config: Pick<Config, 'apiUrl' | 'masterKey'>;
  readonly database: Database;
  readonly egress: Egress;
}

const GONE = 410;

/** Makes one attempt at the webhook's next delivery, and says whether there was one to make. */
export async function deliverNext(
  { config, database, egress }: DeliveryContext,
  tenantId: string,
  webhookId: string,
): Promise<boolean> {
  const next = await database.forTenant(tenantId, async (tx) => {
    const claimed = await claim(tx, webhookId);
    return claimed && { claimed, message: await compose(tx, config, claimed).catch(unsent) };
  });
  if (!next) return false;

  const { claimed, message } = next;
  const sent = 'attempt' in message ? message : await send(egress, message);
  await database.forTenant(tenantId, async (tx) => {
    await settle(tx, claimed, sent);
    if (sent.attempt.httpStatus === GONE) await retire(tx, config.masterKey, claimed.webhook);
  });
  return true;
}

async function compose(
  tx: TenantTransaction,
  { apiUrl, masterKey }: DeliveryContext['config'],
  { webhook, delivery }: LeasedDelivery,
): Promise<Message> {
  const { slug } = await tx.manager.findOneByOrFail(Tenant, { id: tx.tenantId });
  const endpoint = openEndpoint(await Keyring.load(tx, masterKey), webhook);
  const body = bodyOf(webhook.format, { apiUrl, slug }, JSON.parse(delivery.notice) as Notice);
  return { ...endpoint, id: delivery.id, body };
}

/** Unless an admin has meanwhile given it another URL, or disabled it. */
async function retire(
  tx: TenantTransaction,
  masterKey: MasterKey,
  { tenantId, id, origin, sealedUrl }: Webhook,
): Promise<void> {
  const current = await tx.manager.findOneBy(Webhook, {
    tenantId,
    id,
    enabledSince: Not(IsNull()),
  });
  if (!current?.sealedUrl.equals(sealedUrl)) return;
  await setEnabled(tx, id, false);
  await recordEvent(tx, await Keyring.load(tx, masterKey), {
    type: 'webhook.disabled',
    actor: null,
    outcome: 'success',
    detail: { webhook: { id, origin }, cause: `the receiver answered with HTTP ${GONE}` },
  });
}
