import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { Tag } from '../../ui/text.js';

export function ServerHealth({
  server: { enabled, health, tls },
}: {
  server: Pick<Item<'GET /servers'>, 'enabled' | 'health' | 'tls'>;
}): ReactNode {
  if (!enabled) return <Tag>Disabled</Tag>;
  if (tls?.expiry === 'past') return <Tag tone="bad">Certificate expired</Tag>;
  if (tls?.expiry && health !== 'failing') return <Tag tone="warn">Certificate expires soon</Tag>;
  if (health === 'healthy') return <Tag tone="good">Healthy</Tag>;
  return health === 'failing' ? <Tag tone="bad">Failing</Tag> : <Tag>Not checked</Tag>;
}
