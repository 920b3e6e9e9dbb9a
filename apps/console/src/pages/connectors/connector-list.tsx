import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { usePages } from '../../api/queries.js';
import { Action } from '../../ui/action.js';
import { connectorHref } from '../../ui/address.js';
import { Page, Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Tags, To } from '../../ui/text.js';
import { AddConnector } from './connector-forms.js';
import { ConnectorStatus, LIVE } from './status.js';

export function ConnectorList(): ReactNode {
  const [, navigate] = useLocation();
  const connectors = usePages('GET /connectors', {}, LIVE);
  return (
    <Page
      title="Connectors"
      description="A connector runs beside private servers and dials out to Gatehouse, so they need no inbound port."
      actions={
        <Action needs="POST /connectors" label="Add a connector" look="primary">
          <AddConnector onDone={({ name }) => navigate(connectorHref(name))} />
        </Action>
      }
    >
      <Section>
        <Listing
          from={connectors}
          label="Connectors"
          keyOf={({ id }) => id}
          columns={{
            Name: ({ name }) => <To href={connectorHref(name)}>{name}</To>,
            Status: (connector) => <ConnectorStatus of={connector} />,
            Instances: ({ instances }) => instances.length.toLocaleString(),
            Servers: ({ servers }) => <Tags of={servers} />,
          }}
          empty={
            <Empty title="No connectors yet">
              You need one only for servers that Gatehouse cannot reach itself.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
