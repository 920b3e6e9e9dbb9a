import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAnswer } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { callHref } from '../../ui/address.js';
import { ApprovalTag } from '../../ui/approval-status.js';
import { CallArguments } from '../../ui/arguments.js';
import { Page, Section } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { Facts, Note, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { isOpen, POLL_MS, type Approval } from './approval.js';
import { RecentCalls, threatFacts, Votes, WhyHeld } from './grounds.js';
import { TimeLeft } from './time-left.js';
import { Voting } from './voting.js';

function Request({ approval }: { approval: Approval }): ReactNode {
  const { caller, method, status, callId } = approval;
  const { may } = useVisit();
  return (
    <Section>
      <Facts
        of={{
          Status: (
            <Group gap="xs">
              <ApprovalTag status={status} />
              {isOpen(approval) && <TimeLeft until={approval.expiresAt} />}
            </Group>
          ),
          'Void because': approval.voidCause,
          'Asked by':
            caller.email && caller.email !== caller.name
              ? `${caller.name} (${caller.email})`
              : caller.name,
          Roles: <Tags of={caller.roles} />,
          Asked: <Time at={approval.createdAt} exact />,
          Method: method !== 'tools/call' && method,
          ...threatFacts(approval),
          Record: may('GET /audit/calls/{callId}') && (
            <To href={callHref(callId)}>The call in the audit log</To>
          ),
        }}
      />
    </Section>
  );
}

function Details({ approval }: { approval: Approval }): ReactNode {
  return (
    <div className="approval-layout">
      <Stack>
        <Request approval={approval} />
        <Section title="Arguments">
          {approval.masked && (
            <Note tone="warn">
              A part is not shown as it was sent: a secret is masked, or a long number is given as
              text to keep its digits. The call runs with the real values.
            </Note>
          )}
          <CallArguments value={approval.arguments} />
        </Section>
        {approval.inputResponses !== undefined && (
          <Section title="Answers to the server's questions">
            <CallArguments value={approval.inputResponses} />
          </Section>
        )}
      </Stack>
      <Stack>
        <WhyHeld approval={approval} />
        <Section title="Decision">
          <Voting approval={approval} />
          <Votes of={approval.votes} />
        </Section>
        <RecentCalls of={approval.recentCalls} />
      </Stack>
    </div>
  );
}

export function ApprovalPage({ id }: { id: string }): ReactNode {
  const reading = useAnswer(
    'GET /approvals/{id}',
    { id },
    { poll: (approval) => (approval && isOpen(approval) ? POLL_MS : false) },
  );
  return (
    <Page
      title={reading.data?.tool ?? 'Approval'}
      back={{ href: '/approvals', label: 'Approvals' }}
    >
      <Loaded from={reading}>{(approval) => <Details approval={approval} />}</Loaded>
    </Page>
  );
}
