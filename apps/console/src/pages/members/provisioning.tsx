import { Switch } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useAnswer, usePages } from '../../api/queries.js';
import { Confirm } from '../../ui/action.js';
import { CopyBlock } from '../../ui/block.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Facts, Quiet, Shown, Tag, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { ScimTokens } from './scim-tokens.js';

const named = (name: string, also: string | null): ReactNode => (
  <>
    <Shown>{name}</Shown>
    <br />
    <Quiet>{also && <Shown>{also}</Shown>}</Quiet>
  </>
);

function Status(): ReactNode {
  const status = useAnswer('GET /provisioning', {}, { poll: 15_000 });
  const reset = status.data && status.data.users + status.data.groups > 0 && (
    <Confirm
      needs="DELETE /provisioning"
      label="Reset"
      title="Reset provisioning"
      run={(client) => client.call('DELETE /provisioning')}
    >
      Every SCIM token is revoked, and the provisioned users and groups are forgotten, with the
      rights that only they gave. Those who were offboarded stay so.
    </Confirm>
  );
  return (
    <Section
      title="Provisioning"
      description="With SCIM, your identity provider keeps groups current and offboards those who leave."
      actions={reset}
    >
      <Loaded from={status}>
        {({ url, lastCalledAt, users, activeUsers, unmatchedUsers, unmatchedPeople, groups }) => (
          <>
            <Facts
              of={{
                'Last call': <Time at={lastCalledAt} />,
                Users: `${users.toLocaleString()}, of which ${activeUsers.toLocaleString()} active at the provider`,
                'Users who match nobody': unmatchedUsers.toLocaleString(),
                'People without a user': unmatchedPeople.toLocaleString(),
                Groups: groups.toLocaleString(),
              }}
            />
            <CopyBlock label="SCIM URL" text={url} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function stateOf({ active, offboardedByAdmin }: Item<'GET /provisioning/users'>): ReactNode {
  if (offboardedByAdmin)
    return <Tag tone="bad">{active ? 'Offboarded by an admin' : 'Deactivated and offboarded'}</Tag>;
  return active ? <Tag tone="good">Active</Tag> : <Tag tone="bad">Deactivated</Tag>;
}

function Users(): ReactNode {
  const [unmatched, setUnmatched] = useState(false);
  return (
    <Section
      title="Provisioned users"
      actions={
        <Switch
          label="Only those who match nobody"
          checked={unmatched}
          onChange={({ target }) => setUnmatched(target.checked)}
        />
      }
    >
      <Listing
        label="Provisioned users"
        from={usePages('GET /provisioning/users', { unmatched: String(unmatched) })}
        keyOf={({ id }) => id}
        columns={{
          User: ({ userName, displayName }) => named(userName, displayName),
          State: stateOf,
          Groups: ({ groups }) => <Tags of={groups} />,
          Matches: ({ signedIn }) =>
            signedIn ? 'Someone who signed in' : <Tag tone="warn">Nobody who signed in</Tag>,
          Changed: ({ updatedAt }) => <Time at={updatedAt} />,
        }}
        empty={
          <Empty title={unmatched ? 'Every user matches someone' : 'No user is provisioned'} />
        }
      />
    </Section>
  );
}

function UnmatchedPeople(): ReactNode {
  return (
    <Section
      title="People without a user"
      description="They have signed in, and no provisioned user matches them, so they may keep their access when they leave. A user matches by its externalId, or by a verified address."
    >
      <Listing
        label="People without a user"
        from={usePages('GET /provisioning/unmatched-people', {})}
        keyOf={({ id }) => id}
        columns={{
          Person: ({ name, email, emailVerified }) =>
            named(name, email && (emailVerified ? email : `${email} (not verified)`)),
          'Id at the provider': ({ objectId, subject }) => objectId ?? subject,
          'Last seen': ({ seenAt }) => <Time at={seenAt} />,
        }}
        empty={<Empty title="Nobody has signed in without a user" />}
      />
    </Section>
  );
}

export function Provisioning(): ReactNode {
  return (
    <>
      <Status />
      <ScimTokens />
      <Section title="Provisioned groups">
        <Listing
          label="Provisioned groups"
          from={usePages('GET /provisioning/groups', {})}
          keyOf={({ id }) => id}
          columns={{
            Group: ({ displayName, externalId }) => named(displayName, externalId),
            Users: ({ members }) => members.toLocaleString(),
            'Member role': ({ memberRole }) => memberRole ?? <Quiet>None</Quiet>,
            'Caller roles': ({ roles }) => <Tags of={roles} />,
            'Approver groups': ({ approverGroups }) => <Tags of={approverGroups} />,
          }}
          empty={
            <Empty title="No group is provisioned">
              What a group gives is set under <To href="/identity">Identity providers</To>.
            </Empty>
          }
        />
      </Section>
      <Users />
      <UnmatchedPeople />
    </>
  );
}
