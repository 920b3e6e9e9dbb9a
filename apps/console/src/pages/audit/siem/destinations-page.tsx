import type { ReactNode } from 'react';
import { useAll } from '../../../api/queries.js';
import { Action } from '../../../ui/action.js';
import { Page, Section } from '../../../ui/page.js';
import { Listing } from '../../../ui/rows.js';
import { Empty } from '../../../ui/states.js';
import { count, Quiet, To } from '../../../ui/text.js';
import { Time } from '../../../ui/time.js';
import { HEADING } from '../heading.js';
import { AddDestination } from './destination-form.js';
import { DestinationState, FORMATS, nameOf } from './destination.js';

export function DestinationsPage(): ReactNode {
  return (
    <Page {...HEADING}>
      <Section
        title="SIEM destinations"
        description="Each gets every event at least once, as OCSF."
        actions={
          <Action needs="POST /siem-destinations" look="primary" label="Add a destination">
            <AddDestination />
          </Action>
        }
      >
        <Listing
          label="SIEM destinations"
          from={useAll('GET /siem-destinations', {}, { poll: 5000 })}
          keyOf={({ id }) => id}
          columns={{
            Destination: (one) => <To href={`/audit/siem/${one.id}`}>{nameOf(one)}</To>,
            Receiver: ({ format }) => FORMATS[format].label,
            State: (one) => <DestinationState of={one} />,
            Waiting: ({ lag }) => count(lag.records, 'event'),
            'Last delivery': ({ deliveredAt }) =>
              deliveredAt ? <Time at={deliveredAt} /> : <Quiet>None</Quiet>,
          }}
          empty={
            <Empty title="No destinations yet">
              Add Splunk, Elasticsearch, OpenSearch, Microsoft Sentinel or another collector.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
