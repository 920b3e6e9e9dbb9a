import { Box, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { eventsHref } from '../../ui/address.js';
import { Section } from '../../ui/page.js';
import { Quiet, Shown, To } from '../../ui/text.js';
import { useRaiseLimit } from '../policy/raise-limit.js';
import type { Overview } from './model.js';

type Limit = Overview['limits'][number];

function Subject({ limit: { tool, rule }, from }: { limit: Limit; from: string }): ReactNode {
  if (tool !== null)
    return (
      <To mono href={eventsHref({ tool, decision: 'deny', from })}>
        {tool}
      </To>
    );
  if (rule === 'limits.perTool') return 'Prompts and resources';
  return (
    <To href={eventsHref({ type: 'request.throttled', from })}>
      All requests of {rule === 'limits.perCaller' ? 'a caller' : 'the tenant'}
    </To>
  );
}

export function LimitsMet({ overview: { limits, from } }: { overview: Overview }): ReactNode {
  const { buttonFor, progress } = useRaiseLimit();
  if (limits.length === 0 && !progress) return null;
  return (
    <Section title="Rate limits that were met">
      {progress}
      {limits.map((limit) => {
        const { tool, rule, rate, refused, canRaise } = limit;
        return (
          <Group key={JSON.stringify([tool, rule, rate])} justify="space-between" gap="xs">
            <Box miw={0}>
              <Subject limit={limit} from={from} />{' '}
              <Quiet>
                {refused.toLocaleString()} refused by <Shown mono>{rule}</Shown> at {rate}
              </Quiet>
            </Box>
            {tool !== null &&
              (canRaise ? buttonFor({ tool, rule, rate }) : <Quiet>Changed since</Quiet>)}
          </Group>
        );
      })}
    </Section>
  );
}
