import type { ReactNode } from 'react';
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
        {({ url, lastCalledAt, users, activeUsers, groups }) => (
          <>
            <Facts
              of={{
                'Last call': <Time at={lastCalledAt} />,
                Users: `${users.toLocaleString()}, of which ${activeUsers.toLocaleString()} active`,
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
      <Section title="Provisioned users">
        <Listing
          label="Provisioned users"
          from={usePages('GET /provisioning/users', {})}
          keyOf={({ id }) => id}
          columns={{
            User: ({ userName, displayName }) => named(userName, displayName),
            State: ({ active }) =>
              active ? <Tag tone="good">Active</Tag> : <Tag tone="bad">Deactivated</Tag>,
            Groups: ({ groups }) => <Tags of={groups} />,
            'Signed in': ({ signedIn }) => (signedIn ? 'Yes' : <Quiet>Not yet</Quiet>),
            Changed: ({ updatedAt }) => <Time at={updatedAt} />,
          }}
          empty={<Empty title="No user is provisioned" />}
        />
      </Section>
    </>
  );
}
