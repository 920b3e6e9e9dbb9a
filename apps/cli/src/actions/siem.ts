import type { Body, Client, Item } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { show } from '../terminal/output.js';
import { confirm, readSecret } from '../terminal/prompt.js';
import { fields, showList, time } from '../terminal/table.js';
import { isId, theOnly } from './names.js';
import { urlEditOf } from './server-target.js';

type Destination = Item<'GET /siem-destinations'>;
type Edit = Body<'PATCH /siem-destinations/{id}'>;

interface Settings extends Common, Pick<Edit, 'url' | 'format' | 'start' | 'batchSize'> {
  readonly name?: string;
  readonly header?: string[];
  readonly headerFrom?: string[];
  readonly tokenUrl?: string;
  readonly clientId?: string;
  readonly newSecret?: boolean;
}

const stateOf = ({ enabled, failures }: Destination): string =>
  !enabled ? 'paused' : failures > 0 ? 'failing' : 'sending';

function factsOf(destination: Destination): string[] {
  const { id, description, origin, format, cursor, lag, rejected, lastError } = destination;
  return fields({
    Destination: id,
    Name: description,
    Receiver: origin,
    Format: format,
    State: stateOf(destination),
    Cursor: cursor,
    Waiting: lag.records,
    Rejected: rejected,
    Delivered: time(destination.deliveredAt),
    'Last error': lastError && `${time(lastError.at)} ${lastError.message}`,
    'Next attempt': time(destination.nextAttemptAt),
  });
}

async function find(client: Client, name: string): Promise<Destination> {
  if (isId(name)) return client.call('GET /siem-destinations/{id}', { id: name });
  const all = await client.all('GET /siem-destinations');
  const named = all.filter(({ description }) => description === name);
  return theOnly(named, 'SIEM destination', name);
}

async function bodyOf(options: Settings): Promise<Edit> {
  const { url, format, start, batchSize, name, header, headerFrom, tokenUrl, clientId } = options;
  const { headers } = await urlEditOf({ header, headerFrom });
  const oauth =
    (tokenUrl ?? clientId ?? options.newSecret) === undefined
      ? undefined
      : { tokenUrl, clientId, clientSecret: await readSecret("the app's secret") };
  return { url, format, start, batchSize, description: name, headers, oauth };
}

async function patch(
  client: Client,
  { id }: Destination,
  body: Edit,
  options: Common,
): Promise<void> {
  const edited = await client.call('PATCH /siem-destinations/{id}', { id, body });
  show(options, edited, factsOf(edited), edited.warnings);
}

const setting =
  (body: Edit) =>
  async (name: string, options: Common): Promise<void> => {
    const client = await signedIn(options);
    await patch(client, await find(client, name), body, options);
  };

export const pause = setting({ enabled: false });
export const resume = setting({ enabled: true });
/** Any edit ends the waits. */
export const retry = setting({});

export async function list(options: Common): Promise<void> {
  showList(
    options,
    await (await signedIn(options)).all('GET /siem-destinations'),
    {
      ID: ({ id }) => id,
      FORMAT: ({ format }) => format,
      STATE: stateOf,
      WAITING: ({ lag }) => lag.records,
      REJECTED: ({ rejected }) => rejected,
      RECEIVER: ({ origin }) => origin,
      NAME: ({ description }) => description,
    },
    'There are no SIEM destinations. Add one: gatehouse siem add URL --format FORMAT',
  );
}

export async function add(url: string, options: Settings): Promise<void> {
  const { tokenUrl, clientId } = options;
  const given = [options.format === 'sentinel', tokenUrl, clientId].filter(Boolean);
  if (given.length > 0 && given.length < 3)
    throw new Failure('usage', '--format sentinel, --token-url and --client-id go together.');
  const client = await signedIn(options);
  const { oauth, ...settings } = await bodyOf(options);
  const app = oauth && tokenUrl && clientId ? { ...oauth, tokenUrl, clientId } : undefined;
  const body = { ...settings, url, oauth: app };
  const destination = await client.call('POST /siem-destinations', { body });
  show(options, destination, factsOf(destination));
}

export async function showOne(name: string, options: Common): Promise<void> {
  const destination = await find(await signedIn(options), name);
  show(options, destination, factsOf(destination));
}

export async function edit(name: string, options: Settings): Promise<void> {
  const client = await signedIn(options);
  const destination = await find(client, name);
  const body = await bodyOf(options);
  if (JSON.stringify(body) === '{}')
    throw new Failure('usage', 'Say what to change. `gatehouse siem edit --help` has the options.');
  await patch(client, destination, body, options);
}

export async function rejected(name: string, options: Common & { limit: number }): Promise<void> {
  const client = await signedIn(options);
  const { id } = await find(client, name);
  const { items } = await client.call('GET /siem-destinations/{id}/rejected', {
    id,
    limit: options.limit,
  });
  showList(
    options,
    items,
    {
      RECORD: ({ seq }) => seq,
      ATTEMPTS: ({ attempts }) => attempts,
      STUB: ({ stubDelivered }) => stubDelivered,
      RETRY: ({ retryAt }) => time(retryAt),
      REASON: ({ reason }) => reason,
    },
    'No event is rejected.',
  );
}

export async function dismiss(name: string, options: Confirmed & { upTo: number }): Promise<void> {
  const client = await signedIn(options);
  const destination = await find(client, name);
  await confirm(
    `Never send ${destination.origin} the events that it rejected up to record ${options.upTo}?`,
    options,
  );
  await patch(client, destination, { dismissUpTo: options.upTo }, options);
}

export async function remove(name: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const { id, origin } = await find(client, name);
  await confirm(`Stop pushing the audit log of ${client.connection.slug} to ${origin}?`, options);
  await client.call('DELETE /siem-destinations/{id}', { id });
  show(options, { id, removed: true }, `Removed ${name}.`);
}
