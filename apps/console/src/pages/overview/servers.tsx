import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useAll } from '../../api/queries.js';
import { serverHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { LoadedList } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { count, To } from '../../ui/text.js';
import { ServerHealth } from '../servers/health.js';

const SHOWN = 6;

const isFailing = ({ enabled, health }: Item<'GET /servers'>): number =>
  Number(enabled && health === 'failing');

export function Servers(): ReactNode {
  const servers = useAll('GET /servers', {}, { poll: 30_000 });
  const all = servers.data && <To href="/servers">{count(servers.data.length, 'server')}</To>;
  return (
    <Section title="Server health" actions={all}>
      <LoadedList from={servers} empty={<Empty title="No servers yet" />}>
        {(list) =>
          list
            .toSorted((one, other) => isFailing(other) - isFailing(one))
            .slice(0, SHOWN)
            .map((server) => (
              <Group key={server.id} justify="space-between" wrap="nowrap">
                <To href={serverHref(server.name)}>{server.name}</To>
                <ServerHealth server={server} />
              </Group>
            ))
        }
      </LoadedList>
    </Section>
  );
}
