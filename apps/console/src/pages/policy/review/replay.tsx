import { Group, SimpleGrid, Text, Title } from '@mantine/core';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Answer } from '#libs/api-client';
import { useVisit } from '../../../api/visit.js';
import { callHref } from '../../../ui/address.js';
import { DecisionTag } from '../../../ui/decision.js';
import { Rows } from '../../../ui/rows.js';
import { Loaded } from '../../../ui/states.js';
import { count, Hint, Quiet, Shown, Tag, Tags, To } from '../../../ui/text.js';
import { Warnings } from '../../../ui/warnings.js';
import { PeriodSelect, startOf, type Period } from '../period.js';

type Replayed = Answer<'POST /policy/replay'>;
type Example = Replayed['examples'][number];

const CHANGES = [
  ['newlyDenied', 'Newly refused', 'bad'],
  ['newlyHeld', 'Newly held', 'warn'],
  ['newlyAllowed', 'Newly allowed', 'info'],
  ['undetermined', 'Cannot tell', 'plain'],
] as const;

/** A replay is costly, so it is not read again with the rest of the screen. */
export function useReplay(
  policy: string | undefined,
  against: number,
  period: Period,
): UseQueryResult<Replayed> {
  const { client, tenant } = useVisit();
  return useQuery({
    queryKey: ['/replay', tenant.slug, against, period, policy],
    queryFn: ({ signal }) =>
      client.call('POST /policy/replay', { body: { policy, from: startOf(period) }, signal }),
    enabled: policy !== undefined,
    staleTime: Infinity,
    gcTime: 0,
  });
}

function Verdict({ of }: { of: Example['draft'] }): ReactNode {
  if (!of) return <Tag>Cannot tell</Tag>;
  const why = of.rule ?? (of.code === 'tool_not_allowed' ? 'no rule allows it' : of.code);
  return (
    <>
      <DecisionTag decision={of.decision} />
      <Hint size="xs">{why ?? ''}</Hint>
    </>
  );
}

function Examples({ of }: { of: readonly Example[] }): ReactNode {
  const linked = useVisit().may('GET /audit/calls/{callId}');
  return (
    <Rows
      rows={of}
      label="Calls that would be decided differently"
      keyOf={({ seq }) => seq}
      columns={{
        Tool: ({ tool }) => (tool ? <Shown mono>{tool}</Shown> : <Quiet>Erased</Quiet>),
        Roles: ({ roles }) => roles && <Tags of={roles} />,
        Now: ({ current }) => <Verdict of={current} />,
        After: ({ draft }) => <Verdict of={draft} />,
        Calls: (example) => example.count.toLocaleString(),
        ...(linked && {
          Example: ({ callId, caller }: Example) =>
            callId && <To href={callHref(callId)}>{caller ? `Call by ${caller.name}` : 'Call'}</To>,
        }),
      }}
      empty={null}
    />
  );
}

function Outcome({ of }: { of: Replayed }): ReactNode {
  if (of.calls === 0) return <Text size="sm">No calls were recorded in this period.</Text>;
  const changed = of.newlyDenied + of.newlyHeld + of.newlyAllowed;
  return (
    <>
      <Text size="sm" role="status">
        {changed.toLocaleString()} of {count(of.calls, 'call')} would be decided differently.
        {of.undetermined > 0 && ' For some, the log lacks what the rules ask about.'}
      </Text>
      <SimpleGrid component="dl" cols={{ base: 2, sm: 4 }} spacing="xs" m={0}>
        {CHANGES.map(([change, label, tone]) => (
          <div key={change} className="policy-count" data-tone={of[change] > 0 ? tone : 'plain'}>
            <dt>{label}</dt>
            <dd>{of[change].toLocaleString()}</dd>
          </div>
        ))}
      </SimpleGrid>
      <Examples of={of.examples} />
    </>
  );
}

export function Replay({
  from,
  period,
  onPeriod,
}: {
  from: UseQueryResult<Replayed>;
  period: Period;
  onPeriod: (period: Period) => void;
}): ReactNode {
  return (
    <>
      <Group justify="space-between" gap="xs" mt="xs">
        <Title order={3}>Replay of recorded calls</Title>
        <PeriodSelect value={period} onChange={onPeriod} />
      </Group>
      <Loaded from={from}>
        {(replayed) => (
          <>
            <Outcome of={replayed} />
            <Warnings title="What the counts do not show" of={replayed.warnings} />
          </>
        )}
      </Loaded>
    </>
  );
}
