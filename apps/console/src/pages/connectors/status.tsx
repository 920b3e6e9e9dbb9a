import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { Tag } from '../../ui/text.js';

export type Connector = Item<'GET /connectors'>;

/** Someone who has just started an instance is watching for it. */
export const LIVE = { poll: 3000 };

export function ConnectorStatus({ of: { status, lastSeenAt } }: { of: Connector }): ReactNode {
  if (status === 'connected') return <Tag tone="good">Connected</Tag>;
  if (status === 'revoked') return <Tag>Revoked</Tag>;
  return lastSeenAt ? <Tag tone="bad">Disconnected</Tag> : <Tag tone="warn">Never connected</Tag>;
}
