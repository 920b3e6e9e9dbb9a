import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { targetText, waitingAt } from '#libs/api-client';
import { usePages } from '../../api/queries.js';
import { useVisit } from '../../api/visit.js';
import { Action } from '../../ui/action.js';
import { serverHref } from '../../ui/address.js';
import { Page, Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Quiet, Shown, Tag, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { savedWithWarnings } from '../../ui/warnings.js';
import { ServerHealth } from './health.js';
import { ServerForm } from './server-form.js';
import type { Server } from './server.js';

function Waiting({ server }: { server: Server }): ReactNode {
  const waiting = waitingAt(server);
  if (waiting === 0) return <Quiet>None</Quiet>;
  return <Tag tone="warn">{`${waiting.toLocaleString()} waiting`}</Tag>;
}

export function ServerList(): ReactNode {
  const [, navigate] = useLocation();
  const { may } = useVisit();
  const servers = usePages('GET /servers', {}, { poll: 30_000 });
  return (
    <Page
      title="Servers"
      description="The MCP servers that agents reach through Gatehouse."
      actions={
        <>
          {may('POST /servers/check') && (
            <Button variant="default" component={Link} href="/servers/-/import">
              Import
            </Button>
          )}
          <Action needs="POST /servers" label="Add a server" look="primary">
            <ServerForm
              outcome={savedWithWarnings('server')}
              onDone={({ name }) => navigate(serverHref(name))}
            />
          </Action>
        </>
      }
    >
      <Section>
        <Listing
          from={servers}
          label="Servers"
          keyOf={({ id }) => id}
          columns={{
            Name: ({ name }) => <To href={serverHref(name)}>{name}</To>,
            Health: (server) => <ServerHealth server={server} />,
            Tools: ({ tools }) => tools.length.toLocaleString(),
            Changes: (server) => <Waiting server={server} />,
            Address: (server) => (
              <>
                <Shown mono>{targetText(server)}</Shown>
                {server.connector && <Quiet>{` via ${server.connector}`}</Quiet>}
              </>
            ),
            Checked: ({ checkedAt }) => <Time at={checkedAt} />,
          }}
          empty={
            <Empty title="No servers yet">
              When a server is added, Gatehouse pins its tools and decides every call to them.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
