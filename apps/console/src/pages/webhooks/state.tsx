import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { Tag } from '../../ui/text.js';
import type { Webhook } from './events.js';

export type Delivery = Item<'GET /webhooks/{id}/deliveries'>;

export function WebhookState({ of }: { of: Webhook }): ReactNode {
  return of.enabled ? <Tag tone="good">Enabled</Tag> : <Tag>Disabled</Tag>;
}

export function DeliveryState({ of: { status, attempts } }: { of: Delivery }): ReactNode {
  if (status === 'delivered') return <Tag tone="good">Delivered</Tag>;
  if (status === 'failed') return <Tag tone="bad">Failed</Tag>;
  return attempts.length > 0 ? <Tag tone="warn">Retrying</Tag> : <Tag tone="info">Pending</Tag>;
}
