import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useAnswer } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Shown } from '../../ui/text.js';
import { Time } from '../../ui/time.js';

export function Author({ of }: { of: Item<'GET /policy/versions'> }): ReactNode {
  const { member } = useVisit();
  const unnamed = of.author === member?.id ? 'you' : `member ${of.author.slice(0, 8)}`;
  return <Shown>{of.authorEmail ?? unnamed}</Shown>;
}

/** "saved by … 2 hours ago". Only the list of versions has the authors' addresses. */
export function SavedBy({ version }: { version: number }): ReactNode {
  const { data } = useAnswer('GET /policy/versions', { cursor: String(version + 1), limit: 1 });
  const [found] = data?.items ?? [];
  if (!found) return 'saved';
  return (
    <>
      saved by <Author of={found} /> <Time at={found.createdAt} />
    </>
  );
}
