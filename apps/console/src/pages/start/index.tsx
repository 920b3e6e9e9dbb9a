import { Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useAll, useAnswer, usePages } from '../../api/queries.js';
import { agentHref } from '../../ui/address.js';
import { Page } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { Tags, To } from '../../ui/text.js';
import { AddAgent } from '../agents/agent-form.js';
import type { Agent } from '../agents/agent.js';
import type { Server } from '../servers/server.js';
import { Connect, NewKey } from './connect-step.js';
import { FirstCalls } from './first-calls.js';
import { ServerStep } from './server-step.js';
import { Step } from './step.js';

function Steps({ servers, agents }: { servers: Server[]; agents: Agent[] }): ReactNode {
  const [issued, setIssued] = useState<Agent & { apiKey: string }>();
  const server = servers.find(({ enabled, tools }) => enabled && tools.length > 0) ?? servers[0];
  const agent = issued ?? agents.findLast(({ suspended }) => !suspended) ?? agents[0];
  const ready = server !== undefined && agent !== undefined;
  const calls = useAnswer(
    'GET /audit/events',
    { type: 'tool.call', caller: agent?.id, order: 'desc', limit: 5 },
    { enabled: ready, poll: (page) => (page?.items.length ? 5000 : 1500) },
  );
  const called = ready && Boolean(calls.data?.items.length);
  return (
    <ol className="steps">
      <Step
        number={1}
        title="Add a server"
        description="Gatehouse connects to it and pins its tools."
        done={server !== undefined}
      >
        <ServerStep server={server} />
      </Step>
      <Step
        number={2}
        title="Create an agent"
        description="It stands for one client or job. Its roles decide what it may call."
        ready={server !== undefined}
        done={agent !== undefined}
      >
        {agent ? (
          <Group gap="xs">
            <To href={agentHref(agent.id)}>{agent.name}</To>
            <Tags of={agent.roles} />
          </Group>
        ) : (
          <AddAgent name="assistant" onDone={setIssued} />
        )}
      </Step>
      <Step
        number={3}
        title="Connect a client"
        description="One URL and the agent's key reach all of your servers."
        ready={ready}
        done={called}
      >
        {server && issued && <Connect server={server.name} agentKey={issued.apiKey} />}
        {agent && !issued && (
          <NewKey agent={agent} onDone={(apiKey) => setIssued({ ...agent, apiKey })} />
        )}
      </Step>
      <Step
        number={4}
        title="Watch the first call"
        description="It is decided and recorded before it runs."
        ready={ready}
        done={called}
      >
        <Loaded from={calls}>{({ items }) => <FirstCalls calls={items} />}</Loaded>
      </Step>
    </ol>
  );
}

export default function Start(): ReactNode {
  const servers = usePages('GET /servers', {});
  const agents = useAll('GET /agents', {});
  return (
    <Page title="Get started" description="Four steps to your first governed call.">
      <Loaded from={servers}>
        {(allServers) => (
          <Loaded from={agents}>
            {(allAgents) => <Steps servers={allServers} agents={allAgents} />}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
