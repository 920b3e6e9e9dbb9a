import { connectorCommand, type Answer, type Item } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { note, show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, time } from '../terminal/table.js';

type Connector = Item<'GET /connectors'>;

const issuedLines = ({ name, token, url }: Answer<'POST /connectors'>): string[] => [
  ...fields({ Connector: name, Token: token }),
  '',
  'The token is not shown again. Put it in GATEHOUSE_CONNECTOR_TOKEN beside your servers, and run:',
  `  ${connectorCommand(url)}`,
];

const instanceLines = (instance: Connector['instances'][number]): string[] => [
  '',
  ...fields({
    Instance: instance.id,
    From: instance.address,
    Version: instance.version,
    Connected: time(instance.connectedAt),
    Token: instance.tokenExpiresAt
      ? `replaced, and ends ${time(instance.tokenExpiresAt)}`
      : 'current',
    Allows: instance.origins,
  }),
];

export async function list(options: Common): Promise<void> {
  const connectors = await (await signedIn(options)).all('GET /connectors');
  showList(
    options,
    connectors,
    {
      NAME: ({ name }) => name,
      STATUS: ({ status }) => status,
      INSTANCES: ({ instances }) => instances.length,
      SEEN: ({ lastSeenAt }) => time(lastSeenAt),
      SERVERS: ({ servers }) => servers.join(', '),
    },
    'There are no connectors. Add one: gatehouse connectors add NAME',
  );
  for (const { name, warnings } of options.json ? [] : connectors)
    for (const warning of warnings) note(`Warning: ${name}: ${warning}`);
}

export async function add(name: string, options: Common): Promise<void> {
  const connector = await (await signedIn(options)).call('POST /connectors', { body: { name } });
  show(options, connector, issuedLines(connector));
}

export async function showOne(name: string, options: Common): Promise<void> {
  const connector = await (await signedIn(options)).call('GET /connectors/{name}', { name });
  const { status, connectedSince, lastSeenAt, servers, url, instances, warnings } = connector;
  const facts = fields({
    Connector: name,
    Status: status,
    ...(connectedSince ? { Since: time(connectedSince) } : { 'Last seen': time(lastSeenAt) }),
    Servers: servers,
    URL: url,
  });
  show(options, connector, [...facts, ...instances.flatMap(instanceLines)], warnings);
}

export async function rotate(
  name: string,
  options: Confirmed & { overlap: string },
): Promise<void> {
  const client = await signedIn(options);
  const { overlap } = options;
  await client.call('GET /connectors/{name}', { name });
  await confirm(`Replace the token of ${name}, so that the old one ends in ${overlap}?`, options);
  const connector = await client.call('POST /connectors/{name}/rotate', {
    name,
    body: { overlap },
  });
  show(options, connector, issuedLines(connector), connector.warnings);
}

export async function revoke(name: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const { servers } = await client.call('GET /connectors/{name}', { name });
  const loss = servers.length > 0 ? `, and cut off ${servers.join(', ')}` : '';
  await confirm(`Revoke the tokens of ${name}${loss}?`, options);
  const connector = await client.call('POST /connectors/{name}/revoke', { name });
  show(options, connector, `Revoked. For a new token: gatehouse connectors rotate ${name}`);
}

export async function remove(name: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const { id } = await client.call('GET /connectors/{name}', { name });
  await confirm(`Remove the connector ${name} from ${client.connection.slug}?`, options);
  await client.call('DELETE /connectors/{name}', { name });
  show(options, { id, name, removed: true }, `Removed ${name}.`);
}
