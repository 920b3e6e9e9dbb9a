import { SegmentedControl, SimpleGrid, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { useAnswer } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Page } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { Alerts } from './alerts.js';
import { Calls } from './calls.js';
import { Chain } from './chain.js';
import { LimitsMet } from './limits.js';
import { BusiestTools, Refusals } from './rankings.js';
import { Servers } from './servers.js';

const PERIODS = [
  { value: '1h', label: 'Hour' },
  { value: '24h', label: 'Day' },
  { value: '7d', label: 'Week' },
  { value: '30d', label: 'Month' },
] as const;
const NEW_FOR_MS = 2 * 3_600_000;

export default function Overview(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const isNew = Date.now() - Date.parse(useVisit().tenant.createdAt) < NEW_FOR_MS;
  const period =
    PERIODS.find(({ value }) => value === search.get('period'))?.value ?? (isNew ? '1h' : '24h');
  const reading = useAnswer('GET /overview', { period }, { poll: 10_000, keepPrevious: true });

  const periods = (
    <SegmentedControl
      aria-label="Period"
      size="xs"
      data={[...PERIODS]}
      value={period}
      onChange={(value) => setSearch({ period: value })}
    />
  );
  return (
    <Page title="Overview" actions={periods}>
      <Loaded from={reading}>
        {(overview) => (
          <>
            <Calls overview={overview} />
            <LimitsMet overview={overview} />
            <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
              <BusiestTools overview={overview} />
              <Stack>
                <Alerts alerts={overview.alerts} />
                <Refusals overview={overview} />
              </Stack>
              <Stack>
                <Chain chain={overview.chain} />
                <Servers />
              </Stack>
            </SimpleGrid>
          </>
        )}
      </Loaded>
    </Page>
  );
}
