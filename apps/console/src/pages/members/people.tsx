import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Item } from '#libs/api-client';
import { useAll, usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { eventsHref } from '../../ui/address.js';
import { ListDialog, RowButton } from '../../ui/dialog.js';
import { Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Suspension } from '../../ui/suspension.js';
import { Quiet, Shown, Tag, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { Offboard } from './offboard.js';
import { Offboarded } from './offboarded.js';
import { mayTouch } from './roles.js';

type Person = Item<'GET /people'>;

function identityOf({ id, name, email, emailVerified }: Person): ReactNode {
  return (
    <>
      <To href={eventsHref({ caller: id })}>{name}</To>
      <br />
      <Quiet>
        <Shown>{email ?? 'No address'}</Shown>
        {email && !emailVerified && ' (not verified)'}
      </Quiet>
    </>
  );
}

function stateOf({ offboarded, suspended }: Person): ReactNode {
  if (offboarded) return <Tag tone="bad">Offboarded</Tag>;
  return suspended ? <Tag tone="warn">Suspended</Tag> : <Tag tone="good">Active</Tag>;
}

export function People(): ReactNode {
  const { member: visitor, may } = useVisit();
  const people = usePages('GET /people', {});
  const { data: members } = useAll('GET /members', {});
  const [leaver, setLeaver] = useState<string>();

  const mayOffboard = may('POST /people/offboard');

  const actions = (person: Person): ReactNode => {
    const { id, name, email, emailVerified, offboarded } = person;
    if (offboarded) return null;
    const member = members?.find((one) => one.personId === id || one.email === email);
    return (
      <>
        <Suspension of={person} look="row" />
        {/* An address that nobody verified may be someone else's, who would be offboarded. */}
        {email && emailVerified && (!member || mayTouch(visitor, member.role)) && (
          <RowButton label="Offboard" title={`Offboard ${name}`} onClick={() => setLeaver(email)} />
        )}
      </>
    );
  };
  return (
    <>
      <Section
        title="People"
        description="Everyone who has signed in by company login, member or not."
        actions={
          mayOffboard && (
            <Button variant="default" onClick={() => setLeaver('')}>
              Offboard someone
            </Button>
          )
        }
      >
        <Listing
          label="People"
          from={people}
          keyOf={({ id }) => id}
          columns={{
            Person: identityOf,
            State: stateOf,
            Groups: ({ groups }) => <Tags of={groups} />,
            'Caller roles': ({ roles }) => <Tags of={roles} />,
            'Last seen': ({ seenAt }) => <Time at={seenAt} />,
          }}
          actions={mayOffboard ? actions : undefined}
          empty={
            <Empty title="Nobody has signed in by company login">
              It is set up under <To href="/identity">Identity providers</To>.
            </Empty>
          }
        />
      </Section>
      <Offboarded />
      <ListDialog title="Offboard someone" onClose={() => setLeaver(undefined)}>
        {leaver !== undefined && <Offboard email={leaver} />}
      </ListDialog>
    </>
  );
}
