import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { useAnswer } from '../../api/queries.js';
import { Action, Confirm } from '../../ui/action.js';
import { eventsHref } from '../../ui/address.js';
import { Page, Section } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { Suspension } from '../../ui/suspension.js';
import { Facts, Shown, Tags, To } from '../../ui/text.js';
import { Time } from '../../ui/time.js';
import { ApiKeys } from '../keys/api-keys.js';
import { EditAgent } from './agent-form.js';
import type { Agent } from './agent.js';
import { FlowState } from './flow-state.js';
import { AgentOwner, AgentStatus } from './standing.js';

function Actions({ agent }: { agent: Agent }): ReactNode {
  const [, navigate] = useLocation();
  const { id, name } = agent;
  return (
    <>
      <Action needs="PATCH /agents/{id}" label="Edit" title={`Edit ${name}`}>
        <EditAgent agent={agent} />
      </Action>
      <Suspension of={agent} />
      <Confirm
        needs="DELETE /agents/{id}"
        label="Remove"
        title={`Remove ${name}`}
        run={async (client) => {
          await client.call('DELETE /agents/{id}', { id });
          // Leave before the page is read again.
          flushSync(() => navigate('/agents'));
        }}
      >
        The agent and its keys are deleted for good. Its calls stay in the audit log.
      </Confirm>
    </>
  );
}

export function AgentPage({ id }: { id: string }): ReactNode {
  const reading = useAnswer('GET /agents/{id}', { id });
  return (
    <Page
      title={reading.data?.name ?? 'Agent'}
      back={{ href: '/agents', label: 'Agents' }}
      actions={reading.data && <Actions agent={reading.data} />}
    >
      <Loaded from={reading}>
        {(agent) => (
          <>
            <Section>
              <Facts
                of={{
                  Status: <AgentStatus agent={agent} />,
                  Roles: <Tags of={agent.roles} />,
                  Owner: <AgentOwner agent={agent} />,
                  Added: <Time at={agent.createdAt} />,
                  ID: <Shown mono>{agent.id}</Shown>,
                  Calls: <To href={eventsHref({ caller: agent.id })}>In the audit log</To>,
                }}
              />
            </Section>
            <ApiKeys holder={{ agentId: agent.id }} />
            <FlowState id={agent.id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
