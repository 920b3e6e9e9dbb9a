import { Button, Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { usePages } from '../../api/queries.js';
import { Action } from '../../ui/action.js';
import { agentHref } from '../../ui/address.js';
import { Secret } from '../../ui/block.js';
import { useClose } from '../../ui/dialog.js';
import { Page, Section } from '../../ui/page.js';
import { Listing } from '../../ui/rows.js';
import { Empty } from '../../ui/states.js';
import { Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { AddAgent } from './agent-form.js';
import type { NewAgent } from './agent.js';
import { ClientSettings } from './client-settings.js';
import { AgentOwner, AgentStatus } from './standing.js';

function AddDialog(): ReactNode {
  const close = useClose();
  const [added, setAdded] = useState<NewAgent>();
  if (!added) return <AddAgent onDone={setAdded} />;
  return (
    <Stack>
      <Secret label="The agent's key" text={added.apiKey} />
      <ClientSettings agentKey={added.apiKey} />
      <Button ml="auto" onClick={close}>
        I have stored it
      </Button>
    </Stack>
  );
}

export function AgentList(): ReactNode {
  const agents = usePages('GET /agents', {});
  return (
    <Page
      title="Agents"
      description="The programs that call tools through Gatehouse, each with its own key and roles."
      actions={
        <Action needs="POST /agents" label="Add an agent" look="primary">
          <AddDialog />
        </Action>
      }
    >
      <Section>
        <Listing
          from={agents}
          label="Agents"
          keyOf={({ id }) => id}
          columns={{
            Name: ({ id, name }) => <To href={agentHref(id)}>{name}</To>,
            Status: (agent) => <AgentStatus agent={agent} />,
            Roles: ({ roles }) => <Tags of={roles} />,
            Owner: (agent) => <AgentOwner agent={agent} />,
            Added: ({ createdAt }) => <Time at={createdAt} />,
          }}
          empty={
            <Empty title="No agents yet">
              Give each client or job an agent of its own, so that the audit log tells them apart.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
