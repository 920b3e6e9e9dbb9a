import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action, Confirm } from '../../ui/action.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag, Tags } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { AddMember, EditMember } from './member-forms.js';
import { mayTouch, ROLES, type Member } from './roles.js';

export function MemberList(): ReactNode {
  const { member: visitor, may } = useVisit();
  const members = usePages('GET /members', {});
  const actions = (member: Member): ReactNode =>
    mayTouch(visitor, member.role) && (
      <>
        <Action needs="PATCH /members/{id}" look="row" label="Edit" title={`Edit ${member.email}`}>
          <EditMember member={member} />
        </Action>
        <Confirm
          needs="DELETE /members/{id}"
          look="row"
          label="Remove"
          title={`Remove ${member.email}`}
          run={(client) => client.call('DELETE /members/{id}', { id: member.id })}
        >
          Their keys stop working at once. Agents that they own keep running; to stop those too,
          offboard them under People.{' '}
          {member.managed && 'Their group at the provider can make them a member again. '}
          {member.id === visitor?.id && <b>This is you, so your sign-in ends.</b>}
        </Confirm>
      </>
    );
  return (
    <Section
      title="Members"
      description="They use this console and the API. A managed member's role follows their groups at your provider."
      actions={
        <Action needs="POST /members" look="primary" label="Add a member">
          <AddMember />
        </Action>
      }
    >
      <Listing
        label="Members"
        from={members}
        keyOf={({ id }) => id}
        columns={{
          Member: ({ id, email }) => (
            <>
              <Shown>{email}</Shown> {id === visitor?.id && <Quiet>(you)</Quiet>}
            </>
          ),
          Role: ({ role, managed }) => (
            <Group gap={6}>
              {ROLES[role].label}
              {managed && <Tag tone="info">Managed</Tag>}
            </Group>
          ),
          Groups: ({ groups, loginGroups }) => (
            <Tags of={[...groups, ...loginGroups.map((name) => `${name} (provider)`)]} />
          ),
          'Company login': ({ personId }) => (personId ? 'Linked' : <Quiet>Not used</Quiet>),
          Added: ({ createdAt }) => <Time at={createdAt} />,
        }}
        actions={may('PATCH /members/{id}') ? actions : undefined}
        empty={<Empty title="No members" />}
      />
    </Section>
  );
}
