import type { Client, McpClient } from '#libs/api-client';
import { keyOf } from '../account/signed-in.js';
import { Failure } from '../terminal/exit.js';
import { valueOfVariable, type ImportOptions } from './options.js';

export interface AgentPlan {
  readonly view: {
    readonly action: 'create' | 'issue_key' | 'given_key';
    readonly name?: string;
    readonly roles?: readonly string[];
  };
  readonly description: string;
  key(): Promise<string>;
}

/** Where the client's key will come from. Nothing changes until `key` is called. */
export async function planAgent(
  client: Client,
  kind: McpClient,
  options: ImportOptions,
): Promise<AgentPlan> {
  if (options.keyFrom !== undefined) return givenKey(client, options.keyFrom);
  const { agent: name = kind, roles = ['user'] } = options;
  const [agent, another] = (await client.all('GET /agents')).filter((one) => one.name === name);
  if (!agent)
    return {
      view: { action: 'create', name, roles },
      description: `The client gets a new agent, ${name} (roles: ${roles.join(', ')}).`,
      key: async () => (await client.call('POST /agents', { body: { name, roles } })).apiKey,
    };

  const refuse = (cause: string): never => {
    throw new Failure(
      'conflict',
      `${cause}. Name another with --agent, or give a key with --key-from.`,
    );
  };
  const has = agent.roles.toSorted().join(', ');
  if (another) refuse(`Several agents are named ${name}`);
  if (agent.suspended) refuse(`The agent ${name} is suspended`);
  if (options.roles && [...new Set(roles)].sort().join(', ') !== has)
    refuse(`The agent ${name} exists, with other roles (${has})`);
  return {
    view: { action: 'issue_key', name, roles: agent.roles },
    description: `The client gets a new key of the agent ${name} (roles: ${has}), whose other keys stay valid.`,
    key: async () => (await client.call('POST /api-keys', { body: { agentId: agent.id } })).apiKey,
  };
}

function givenKey(client: Client, variable: string): AgentPlan {
  const key = valueOfVariable('--key-from', variable);
  if (!/^ghk_[\w-]+$/.test(key))
    throw new Failure('usage', `${variable} must hold an agent's key, which starts with ghk_.`);
  if (keyOf(client) === key)
    throw new Failure('usage', `${variable} holds your own key. A client needs an agent's.`);
  return {
    view: { action: 'given_key' },
    description: `The client gets the key in ${variable}.`,
    key: () => Promise.resolve(key),
  };
}
