import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { Tag } from '../../ui/text.js';

export function ServerHealth({
  server: { enabled, health },
}: {
  server: Pick<Item<'GET /servers'>, 'enabled' | 'health'>;
}): ReactNode {
  if (!enabled) return <Tag>Disabled</Tag>;
  if (health === 'healthy') return <Tag tone="good">Healthy</Tag>;
  return health === 'failing' ? <Tag tone="bad">Failing</Tag> : <Tag>Not checked</Tag>;
}
