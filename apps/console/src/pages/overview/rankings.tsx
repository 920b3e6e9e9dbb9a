import { Box, Group, Progress } from '@mantine/core';
import type { ReactNode } from 'react';
import { eventsHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, To } from '../../ui/text.js';
import { OUTCOMES, type Overview } from './model.js';

const [ALLOWED, HELD, REFUSED] = OUTCOMES;

function Bar({
  children,
  total,
  allowed = 0,
  refused,
  most,
}: { children: ReactNode; allowed?: number } & Record<
  'total' | 'refused' | 'most',
  number
>): ReactNode {
  // A call that was held before the period may have been decided within it.
  const held = Math.max(0, total - allowed - refused);
  const others = [
    held > 0 && `${held.toLocaleString()} held`,
    refused > 0 && refused < total && `${refused.toLocaleString()} refused`,
  ].filter(Boolean);
  const part = (size: number, colour: string): ReactNode => (
    <Progress.Section withAria={false} value={(100 * size) / most} color={colour} />
  );
  return (
    <Box>
      <Group justify="space-between" wrap="nowrap" mb={4}>
        {children}
        <Box flex="none">
          {others.length > 0 && <Quiet>{others.join(', ')} of </Quiet>}
          {total.toLocaleString()}
        </Box>
      </Group>
      <Progress.Root size={6} bg="var(--well)">
        {part(allowed, ALLOWED.colour)}
        {part(held, HELD.colour)}
        {part(refused, REFUSED.colour)}
      </Progress.Root>
    </Box>
  );
}

export function BusiestTools({ overview: { tools, from } }: { overview: Overview }): ReactNode {
  return (
    <Section title="Busiest tools">
      {tools.length === 0 && <Empty title="No tool was called" />}
      {tools.map(({ tool, calls, allowed, refused }) => (
        <Bar
          key={tool}
          total={calls}
          allowed={allowed}
          refused={refused}
          most={tools[0]?.calls ?? 1}
        >
          <To mono href={eventsHref({ tool, from })}>
            {tool}
          </To>
        </Bar>
      ))}
    </Section>
  );
}

export function Refusals({ overview: { refusals } }: { overview: Overview }): ReactNode {
  return (
    <Section title="Reasons for refusal">
      {refusals.length === 0 && <Empty title="Nothing was refused" />}
      {refusals.map(({ code, count }) => (
        <Bar key={code} total={count} refused={count} most={refusals[0]?.count ?? 1}>
          <Shown mono>{code}</Shown>
        </Bar>
      ))}
    </Section>
  );
}
