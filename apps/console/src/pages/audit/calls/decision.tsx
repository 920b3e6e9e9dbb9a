import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { causeOfEvent } from '#libs/api-client';
import { CallFindings, ThreatScale } from '../../../ui/call-findings.js';
import { DecisionTag } from '../../../ui/decision.js';
import { Section } from '../../../ui/page.js';
import { Facts, Note, Shown, Tag, To } from '../../../ui/text.js';
import { useRaiseLimit } from '../../policy/raise-limit.js';
import { findingsOf, listAt, numberAt, textAt, type AuditEvent } from '../fields.js';
import { duration } from '../outcome.js';

function inWords(call: AuditEvent): string {
  const rule = textAt(call, 'rule');
  const reason = causeOfEvent(call) ?? textAt(call, 'reason');
  if (call.outcome === 'hold')
    return `Gatehouse held this call for approval${rule ? `, as the rule ${rule} asks` : ''}.`;
  if (call.outcome !== 'allow') return `Gatehouse refused this call${reason ? `: ${reason}` : ''}.`;
  if (textAt(call, 'approval.id')) return 'Gatehouse allowed this call once it was approved.';
  if (listAt(call, 'observed').length > 0)
    return 'Gatehouse allowed this call, but only because of observe mode.';
  return rule
    ? `The rule ${rule} allows this call, and no check objected.`
    : 'Gatehouse allowed this call.';
}

function Observed({ objection }: { objection: unknown }): ReactNode {
  const rule = textAt(objection, 'rule');
  const why = textAt(objection, 'reason', 'code');
  const fate = textAt(objection, 'decision') === 'hold' ? 'held' : 'refused';
  return (
    <Note tone="warn">
      <b>If enforced, it would have been {fate}</b>
      <Shown>{`${rule && !why?.includes(rule) ? ` by ${rule}` : ''}${why ? `: ${why}` : ''}.`}</Shown>
    </Note>
  );
}

function ThreatScore({ call }: { call: AuditEvent }): ReactNode {
  const parts = listAt(call, 'threatParts').map(
    (part) => `${textAt(part, 'name')?.replaceAll('_', ' ')} ${numberAt(part, 'score')}`,
  );
  return (
    <>
      <b>{numberAt(call, 'threatScore')}</b> {call.alert === true && <Tag tone="bad">Alert</Tag>}{' '}
      <ThreatScale />
      {parts.length > 0 && (
        <Text size="sm" c="dimmed">
          <Shown>{parts.join(' + ')}</Shown>
        </Text>
      )}
    </>
  );
}

export function Decision({ call }: { call: AuditEvent }): ReactNode {
  const code = textAt(call, 'code');
  const version = numberAt(call, 'policyVersion');
  const heldMs = numberAt(call, 'heldMs');
  const findings = findingsOf(call);
  const cause = causeOfEvent(call);
  const [tool, rule, rate] = ['tool', 'rule', 'rate'].map((field) => textAt(call, field));
  const { buttonFor, progress } = useRaiseLimit();
  return (
    <Section title="Decision">
      <Text>
        <Shown>{inWords(call)}</Shown>
      </Text>
      {listAt(call, 'observed').map((objection, index) => (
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
          Rule: rule,
          Limit: rate && (
            <Group gap="xs">
              <Shown>{rate}</Shown>
              {call.type === 'tool.call' && tool && rule && buttonFor({ tool, rule, rate })}
            </Group>
          ),
          'Caller was told': cause && textAt(call, 'reason'),
          Policy: version !== undefined && (
            <To href={`/policy/history/${version}`}>Version {version}</To>
          ),
          Waited: heldMs !== undefined && duration(heldMs),
          'Threat score': numberAt(call, 'threatScore') !== undefined && (
            <ThreatScore call={call} />
          ),
          Findings: findings.length > 0 && <CallFindings of={findings} />,
        }}
      />
    </Section>
  );
}
