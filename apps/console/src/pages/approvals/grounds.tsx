import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useVisit } from '../../api/visit.js';
import { callHref } from '../../ui/address.js';
import { ApprovalTag } from '../../ui/approval-status.js';
import { CallFindings, ThreatScale } from '../../ui/call-findings.js';
import { DecisionTag } from '../../ui/decision.js';
import { Section } from '../../ui/page.js';
import { count, Quiet, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import type { Approval, Rule } from './approval.js';

function needsOf({ quorum, groups, login }: Rule): string {
  const from = groups ? ` from ${groups.join(' or ')}` : '';
  return `Needs ${count(quorum, 'approval')}${from}${login ? ', through company login' : ''}.`;
}

/** For `Facts`, to stand above the arguments, which may be very long. */
export const threatFacts = ({ threatScore, findings }: Approval): Record<string, ReactNode> => ({
  'Threat score': typeof threatScore === 'number' && (
    <>
      <b>{threatScore}</b> <ThreatScale />
    </>
  ),
  Findings: findings.length > 0 && <CallFindings of={findings} />,
});

export function WhyHeld({ approval: { rules } }: { approval: Approval }): ReactNode {
  return (
    <Section title="Why it is held">
      {rules.map((rule, index) => (
        <div key={index}>
          <Group justify="space-between" gap={6}>
            <span>
              The rule{' '}
              <b>
                <Shown>{rule.rule}</Shown>
              </b>
            </span>
            <Tag tone={rule.approvals >= rule.quorum ? 'good' : 'warn'}>
              {`${rule.approvals} of ${rule.quorum}`}
            </Tag>
          </Group>
          {rule.because && (
            <Text size="sm">
              <Shown>{`${rule.because.charAt(0).toUpperCase()}${rule.because.slice(1)}.`}</Shown>
            </Text>
          )}
          <Quiet>{needsOf(rule)}</Quiet>
        </div>
      ))}
    </Section>
  );
}

export function Votes({ of }: { of: Approval['votes'] }): ReactNode {
  return of.map(({ memberId, email, vote, reason, byLogin, createdAt }) => (
    <div key={memberId}>
      <ApprovalTag status={vote} /> <Shown>{email}</Shown>{' '}
      <Quiet>
        {byLogin && '· company login '}· <Time at={createdAt} />
      </Quiet>
      {reason && (
        <Text size="sm" mt={4}>
          “<Shown>{reason}</Shown>”
        </Text>
      )}
    </div>
  ));
}

export function RecentCalls({ of }: { of: Approval['recentCalls'] }): ReactNode {
  const mayFollow = useVisit().may('GET /audit/calls/{callId}');
  if (of.length === 0) return null;
  return (
    <Section title="The caller's latest calls">
      {of.map(({ callId, tool, decision, time }, index) => {
        const name = <Shown>{tool}</Shown>;
        return (
          <Group key={index} gap="xs" wrap="nowrap" justify="space-between">
            <span>
              <DecisionTag decision={decision} />{' '}
              {mayFollow ? <To href={callHref(callId)}>{name}</To> : name}
            </span>
            <Quiet>
              <Time at={time} />
            </Quiet>
          </Group>
        );
      })}
    </Section>
  );
}
