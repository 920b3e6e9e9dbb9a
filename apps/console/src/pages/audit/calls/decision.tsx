import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { causeOfEvent } from '#libs/api-client';
import type { EventView } from '#libs/contracts/events';
import { CallFindings, ThreatScale } from '../../../ui/call-findings.js';
import { DecisionTag } from '../../../ui/decision.js';
import { Section } from '../../../ui/page.js';
import { Facts, Hint, Note, Shown, Tag, To } from '../../../ui/text.js';
import { useRaiseLimit } from '../../policy/raise-limit.js';
import { duration } from '../outcome.js';

function inWords(call: EventView): string {
  const { rule } = call;
  const reason = causeOfEvent(call) ?? call.reason;
  if (call.outcome === 'hold')
    return `Gatehouse held this call for approval${rule ? `, as the rule ${rule} asks` : ''}.`;
  if (call.outcome !== 'allow') return `Gatehouse refused this call${reason ? `: ${reason}` : ''}.`;
  if (call.approval) return 'Gatehouse allowed this call once it was approved.';
  if (call.observed) return 'Gatehouse allowed this call, but only because of observe mode.';
  return rule
    ? `The rule ${rule} allows this call, and no check objected.`
    : 'Gatehouse allowed this call.';
}

function Observed({
  objection,
}: {
  objection: NonNullable<EventView['observed']>[number];
}): ReactNode {
  const { rule, reason, decision } = objection;
  const fate = decision === 'hold' ? 'held' : 'refused';
  return (
    <Note tone="warn">
      <b>If enforced, it would have been {fate}</b>
      <Shown>{`${rule && !reason.includes(rule) ? ` by ${rule}` : ''}: ${reason}.`}</Shown>
    </Note>
  );
}

function ThreatScore({ call }: { call: EventView }): ReactNode {
  const parts = (call.threatParts ?? []).map(
    ({ name, score }) => `${name.replaceAll('_', ' ')} ${score}`,
  );
  return (
    <>
      <b>{call.threatScore}</b> {call.alert === true && <Tag tone="bad">Alert</Tag>} <ThreatScale />
      {parts.length > 0 && <Hint>{parts.join(' + ')}</Hint>}
    </>
  );
}

export function Decision({ call }: { call: EventView }): ReactNode {
  const { tool, code, rule, rate, policyVersion: version, heldMs, findings = [] } = call;
  const cause = causeOfEvent(call);
  const { buttonFor, progress } = useRaiseLimit();
  return (
    <Section title="Decision">
      <Text>
        <Shown>{inWords(call)}</Shown>
      </Text>
      {call.observed?.map((objection, index) => (
        <Observed key={index} objection={objection} />
      ))}
      {call.conditionFailed === true && !cause && (
        <Note tone="warn">A rule's condition could not be evaluated for this call.</Note>
      )}
      {progress}
      <Facts
        of={{
          Decision: <DecisionTag decision={call.outcome} />,
          Code: code && <Shown mono>{code}</Shown>,
          Rule: rule ?? undefined,
          Limit: rate && (
            <Group gap="xs">
              <Shown>{rate}</Shown>
              {call.type === 'tool.call' && tool && rule && buttonFor({ tool, rule, rate })}
            </Group>
          ),
          'Caller was told': cause && call.reason,
          Policy: version !== undefined && (
            <To href={`/policy/history/${version}`}>Version {version}</To>
          ),
          Waited: heldMs !== undefined && duration(heldMs),
          'Threat score': typeof call.threatScore === 'number' && <ThreatScore call={call} />,
          Findings: findings.length > 0 && <CallFindings of={findings} />,
        }}
      />
    </Section>
  );
}
