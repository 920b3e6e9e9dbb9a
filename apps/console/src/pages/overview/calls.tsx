import { Box, ColorSwatch, Group, Skeleton, Text } from '@mantine/core';
import { lazy, Suspense, type ReactNode } from 'react';
import { useVisit } from '../../api/visit.js';
import { eventsHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { Hint, To } from '../../ui/text.js';
import { OUTCOMES, type Overview } from './model.js';

const CallsChart = lazy(() => import('./calls-chart.js'));

export function Calls({ overview }: { overview: Overview }): ReactNode {
  const { may } = useVisit();
  const { totals, from } = overview;
  if (OUTCOMES.every(({ key }) => totals[key] === 0))
    return (
      <Section>
        <Empty title="No calls in this period">
          They show here once an agent calls a tool through Gatehouse.{' '}
          {may('POST /servers') && <To href="/start">Connect an agent</To>}
        </Empty>
      </Section>
    );
  return (
    <Section>
      <Group gap="xl">
        {OUTCOMES.map(({ key, label, decision, colour }) => (
          <Box key={key}>
            <Group gap={6}>
              <ColorSwatch color={colour} size={10} withShadow={false} />
              <To href={eventsHref({ decision, from })}>{label}</To>
            </Group>
            <Text fz="1.6rem" fw={650} lh={1.3}>
              {totals[key].toLocaleString()}
            </Text>
          </Box>
        ))}
      </Group>
      {totals.held > 0 && <Hint>A held call counts again when it is allowed or refused.</Hint>}
      <Suspense fallback={<Skeleton h={200} />}>
        <CallsChart overview={overview} />
      </Suspense>
    </Section>
  );
}
