import type { Client } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, type Cell } from '../terminal/table.js';
import { callerId, findAgent, namesFor, type Agent, type NameOf } from './names.js';

type Reasoned = Common & { reason?: string };

const factsOf = ({ name, id, roles, owner }: Agent, nameOf: NameOf): Record<string, Cell> => ({
  Agent: name,
  ID: id,
  Roles: roles,
  Owner: nameOf(owner),
});

/** A role is free text, so nothing else catches a typing mistake. */
async function roleWarnings(client: Client, roles: readonly string[] = []): Promise<string[]> {
  if (roles.length === 0) return [];
  const { document } = await client.call('GET /policy');
  const rules = ['allow', 'deny', 'require', 'approve', 'flows'].flatMap(
    (section) => (document[section] ?? []) as { roles?: string[]; when?: string }[],
  );
  return roles
    .filter(
      (role) => !rules.some((rule) => rule.roles?.includes(role) || rule.when?.includes(role)),
    )
    .map((role) => `no rule of the policy names the role ${role}, so it grants nothing`);
}

export async function list(options: Common): Promise<void> {
  const client = await signedIn(options);
  const [agents, nameOf] = await Promise.all([
    client.all('GET /agents'),
    namesFor(client, options),
  ]);
  showList(
    options,
    agents,
    {
      ID: ({ id }) => id,
      NAME: ({ name }) => name,
      STATUS: ({ suspended }) => (suspended ? 'suspended' : 'active'),
      OWNER: ({ owner }) => nameOf(owner),
      ROLES: ({ roles }) => roles,
    },
    'There are no agents. Add one: gatehouse agents add NAME --role user',
  );
}

export async function add(
  name: string,
  options: Common & { role: string[]; owner?: string },
): Promise<void> {
  const client = await signedIn(options);
  // Read first: nothing may fail between making the key and showing it.
  const [{ proxyUrl }, nameOf, warnings] = await Promise.all([
    client.call('GET /'),
    namesFor(client, options),
    roleWarnings(client, options.role),
  ]);
  const body = { name, roles: options.role, owner: options.owner };
  const agent = await client.call('POST /agents', { body });
  show(
    options,
    { ...agent, proxyUrl },
    [
      ...fields({ ...factsOf(agent, nameOf), 'Proxy URL': proxyUrl, Key: agent.apiKey }),
      '',
      'The key is not shown again. An MCP client sends it to the proxy URL as "Authorization: Bearer KEY".',
    ],
    warnings,
  );
}

export async function edit(
  agent: string,
  options: Common & { name?: string; role?: string[]; owner?: string | false },
): Promise<void> {
  const { name, role: roles, owner } = options;
  if ((name ?? roles ?? owner) === undefined)
    throw new Failure('usage', 'Say what to change: --name, --role, --owner or --no-owner.');
  const client = await signedIn(options);
  const edited = await client.call('PATCH /agents/{id}', {
    id: await callerId(client, agent),
    body: { name, roles, owner: owner === false ? null : owner },
  });
  show(
    options,
    edited,
    fields(factsOf(edited, await namesFor(client, options))),
    await roleWarnings(client, roles),
  );
}

const change =
  (verb: 'suspend' | 'resume', done: string) => async (agent: string, options: Reasoned) => {
    const client = await signedIn(options);
    const caller = await client.call(`POST /callers/{id}/${verb}`, {
      id: await callerId(client, agent),
      body: { reason: options.reason },
    });
    show(options, caller, `${done} ${agent}.`);
  };

export const suspend = change('suspend', 'Suspended');
export const resume = change('resume', 'Resumed');

export async function remove(agent: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const { id, name } = await findAgent(client, agent);
  await confirm(`Remove the agent ${name} from ${client.connection.slug}, with its keys?`, options);
  await client.call('DELETE /agents/{id}', { id });
  show(options, { id, name, removed: true }, `Removed ${name}.`);
}
