import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { useAnswer } from '../../api/queries.js';
import { Action, Confirm } from '../../ui/action.js';
import { serverHref } from '../../ui/address.js';
import { Page, Section } from '../../ui/page.js';
import { Rows } from '../../ui/rows.js';
import { Loaded } from '../../ui/states.js';
import { Facts, Quiet, Shown, Tag, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { Warnings } from '../../ui/warnings.js';
import { RotateToken, StartCommand } from './connector-forms.js';
import { ConnectorStatus, LIVE, type Connector } from './status.js';

function Actions({ connector: { name, status } }: { connector: Connector }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <>
      <Action
        needs="POST /connectors/{name}/rotate"
        label="Rotate token"
        title={`Rotate the token of ${name}`}
      >
        <RotateToken name={name} isRevoked={status === 'revoked'} />
      </Action>
      <Confirm
        needs="POST /connectors/{name}/revoke"
        label="Revoke"
        title={`Revoke ${name}`}
        run={(client) => client.call('POST /connectors/{name}/revoke', { name })}
      >
        Its instances are cut off, and calls to its servers fail until one connects with a new
        token.
      </Confirm>
      <Confirm
        needs="DELETE /connectors/{name}"
        label="Remove"
        title={`Remove ${name}`}
        run={async (client) => {
          await client.call('DELETE /connectors/{name}', { name });
          // Leave before the page is read again.
          flushSync(() => navigate('/connectors'));
        }}
      >
        Its tokens stop working. It can be removed only if no server is reached through it.
      </Confirm>
    </>
  );
}

function Servers({ names }: { names: readonly string[] }): ReactNode {
  if (names.length === 0) return <Quiet>None. Choose this connector when you add a server.</Quiet>;
  return (
    <Group gap="sm">
      {names.map((name) => (
        <To key={name} href={serverHref(name)}>
          {name}
        </To>
      ))}
    </Group>
  );
}

function Details({ connector }: { connector: Connector }): ReactNode {
  const { connectedSince, lastSeenAt, instances } = connector;
  return (
    <>
      <Warnings title="Check this connector" of={connector.warnings} />
      <Section>
        <Facts
          of={{
            Status: <ConnectorStatus of={connector} />,
            Since: connectedSince && <Time at={connectedSince} />,
            'Last seen': !connectedSince && lastSeenAt && <Time at={lastSeenAt} />,
            Servers: <Servers names={connector.servers} />,
            Added: <Time at={connector.createdAt} />,
          }}
        />
      </Section>
      <Section
        title={`Instances (${instances.length})`}
        description="Several with the same token share the load, and cover for each other."
      >
        <Rows
          rows={instances}
          label="Instances"
          keyOf={({ id }) => id}
          columns={{
            Instance: ({ id }) => <Shown mono>{id}</Shown>,
            From: ({ address }) => address,
            Version: ({ version }) => version,
            Token: ({ tokenExpiresAt }) =>
              tokenExpiresAt ? <Tag tone="warn">Replaced</Tag> : 'Current',
            Allows: ({ origins }) => <Tags of={origins} />,
            Connected: ({ connectedAt }) => <Time at={connectedAt} />,
          }}
          empty={null}
        />
        {connector.status !== 'revoked' && <StartCommand url={connector.url} />}
      </Section>
    </>
  );
}

export function ConnectorPage({ name }: { name: string }): ReactNode {
  const reading = useAnswer('GET /connectors/{name}', { name }, LIVE);
  return (
    <Page
      title={name}
      back={{ href: '/connectors', label: 'Connectors' }}
      actions={reading.data && <Actions connector={reading.data} />}
    >
      <Loaded from={reading}>{(connector) => <Details connector={connector} />}</Loaded>
    </Page>
  );
}
