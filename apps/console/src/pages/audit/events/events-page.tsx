import { Switch } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { isErased, labelOf } from '#libs/contracts/event-types';
import type { EventView } from '#libs/contracts/events';
import { usePages } from '../../../api/queries.js';
import { callHref, useAddress } from '../../../ui/address.js';
import { RowButton } from '../../../ui/dialog.js';
import { Page, Section } from '../../../ui/page.js';
import { Listing } from '../../../ui/rows.js';
import { Empty } from '../../../ui/states.js';
import { Note, Quiet, Shown, To } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { HEADING } from '../heading.js';
import { actorOf, useNames } from '../names.js';
import { EventOutcome } from './event-outcome.js';
import { FilterForm } from './filter-form.js';
import { filtersIn, queryOf } from './filters.js';
import { OpenCall } from './open-call.js';
import { RecordDialog } from './record-dialog.js';
import { subjectOf, toolsOfCalls } from './subject.js';

const LIVE_MS = 2000;

function What({ event }: { event: EventView }): ReactNode {
  const name = <Shown>{labelOf(event.type)}</Shown>;
  return event.callId ? <To href={callHref(event.callId)}>{name}</To> : name;
}

export function EventsPage(): ReactNode {
  const [address] = useAddress();
  const filters = filtersIn(address);
  const { query, fault } = queryOf(filters);
  const [live, setLive] = useState(false);
  const [opened, setOpened] = useState<EventView>();
  const names = useNames();
  const events = usePages('GET /audit/events', query ?? {}, {
    enabled: !fault,
    poll: (data) => live && data !== undefined && LIVE_MS,
  });
  const tools = toolsOfCalls(events.data ?? []);
  return (
    <Page {...HEADING} actions={<OpenCall />}>
      <Section>
        <FilterForm filters={filters} names={names}>
          <Switch label="Live" checked={live} onChange={({ target }) => setLive(target.checked)} />
        </FilterForm>
      </Section>
      {fault ? (
        <Note tone="bad">{`The address has a filter that cannot be used. ${fault}`}</Note>
      ) : (
        <div className="audit-events">
          <Section>
            <Listing
              from={events}
              label="Events"
              keyOf={({ seq }) => seq}
              columns={{
                Time: ({ time }) => <Time at={time} exact />,
                Event: (event) => <What event={event} />,
                Who: (event) => actorOf(event, names),
                About: (event) =>
                  isErased(event) ? <Quiet>Details erased</Quiet> : subjectOf(event, names, tools),
                Outcome: (event) => <EventOutcome event={event} />,
              }}
              actions={(event) => (
                <RowButton
                  label="Record"
                  title={`Record ${event.seq}`}
                  onClick={() => setOpened(event)}
                />
              )}
              empty={
                <Empty title="No event matches">
                  Filters match exactly, and a tool is written as server/tool.
                </Empty>
              }
            />
          </Section>
        </div>
      )}
      <RecordDialog event={opened} onClose={() => setOpened(undefined)} />
    </Page>
  );
}
