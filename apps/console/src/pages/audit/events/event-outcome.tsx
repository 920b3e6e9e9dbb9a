import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Quiet, Shown, Tag } from '../../../ui/text.js';
import { numberAt, textAt, type AuditEvent } from '../fields.js';
import { duration, OutcomeTag } from '../outcome.js';
import { flagsOf } from './subject.js';

export function EventOutcome({ event }: { event: AuditEvent }): ReactNode {
  const code = textAt(event, 'code');
  const rate = textAt(event, 'rate');
  const rule = (rate ?? ['deny', 'hold'].includes(event.outcome)) && textAt(event, 'rule');
  const times = numberAt(event, 'count') ?? 1;
  const ms = numberAt(event, 'durationMs');
  return (
    <Group gap="2px 6px">
      <OutcomeTag outcome={event.outcome} />
      {flagsOf(event).map((flag) => (
        <Tag key={flag} tone="warn">
          {flag}
        </Tag>
      ))}
      {code && event.outcome !== 'hold' && code !== event.outcome && (
        <Quiet>
          <Shown mono>{code}</Shown>
        </Quiet>
      )}
      {rule && (
        <Quiet>
          rule <Shown>{rate ? `${rule}, ${rate}` : rule}</Shown>
        </Quiet>
      )}
      {times > 1 && <Quiet>× {times.toLocaleString()}</Quiet>}
      {ms !== undefined && <Quiet>{duration(ms)}</Quiet>}
    </Group>
  );
}
