import { Button, Group, Loader, Stack } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Item } from '#libs/api-client';
import { callHref } from '../../ui/address.js';
import { DecisionTag } from '../../ui/decision.js';
import { Rows } from '../../ui/rows.js';
import { Note, Shown, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';

export function FirstCalls({ calls }: { calls: Item<'GET /audit/events'>[] }): ReactNode {
  const arrived = calls.length > 0;
  const result = useRef<HTMLDivElement>(null);
  // Whoever has just copied the settings is looking at the step above.
  useDidUpdate(() => void result.current?.scrollIntoView({ block: 'center' }), [arrived]);
  if (!arrived)
    return (
      <Group gap="sm" wrap="nowrap" role="status">
        <Loader size="xs" />
        Waiting for a call. Ask your client to use a tool, or run the command.
      </Group>
    );
  return (
    <Stack gap="sm" ref={result}>
      <Note tone="good">It works. Gatehouse decides and records every call of this agent.</Note>
      <Rows
        rows={calls}
        label="Latest calls"
        keyOf={({ id }) => id}
        columns={{
          Tool: ({ tool = '' }) => <Shown mono>{tool}</Shown>,
          Decision: ({ decision }) => decision && <DecisionTag decision={decision} />,
          When: ({ time }) => <Time at={time} />,
        }}
        actions={({ callId }) => callId && <To href={callHref(callId)}>See why</To>}
        empty={null}
      />
      <Group justify="flex-end" gap="xs">
        <Button component={Link} href="/policy" variant="default">
          Read the policy
        </Button>
        <Button component={Link} href="/overview">
          Go to the overview
        </Button>
      </Group>
    </Stack>
  );
}
