import { targetText, waitingAt, type Answer } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { note, show } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, time } from '../terminal/table.js';
import { counted } from '../terminal/text.js';
import { editSandbox, editsSandbox, type SandboxOptions } from './edit-sandbox.js';
import {
  editsUrl,
  targetOf,
  urlEditOf,
  type TargetOptions,
  type UrlOptions,
} from './server-target.js';
import { expiryNotes, tlsFields } from './server-tls.js';
import { suggestionLines } from './text-suggestion.js';

type Server = Answer<'GET /servers/{name}'>;
type Settings = Partial<Pick<Server, 'onTextChange' | 'sampling' | 'roots'>>;

function toolLines(server: Server): string[] {
  const { name, tools, keptChanges } = server;
  const views = [...new Set(server.views.map(({ uri }) => uri))];
  const waiting = waitingAt(server);
  return [
    `${name} has ${counted(tools.length, 'tool')}${tools.length > 0 ? ': ' : '.'}${tools.map((tool) => tool.name).join(', ')}`,
    ...(views.length > 0 ? [`It has ${counted(views.length, 'view')}: ${views.join(', ')}`] : []),
    ...(waiting > 0
      ? [`${counted(waiting, 'change')} to review: gatehouse servers changes ${name}`]
      : []),
    ...(keptChanges > 0
      ? [`${counted(keptChanges, 'change')} kept from agents: gatehouse servers changes ${name}`]
      : []),
    ...suggestionLines(name, [server]),
  ];
}

const sandboxFields = ({ sandbox }: Server): Parameters<typeof fields>[0] => ({
  'May read': sandbox?.read,
  'May write': sandbox?.write,
  Home: sandbox?.home,
  'May reach': sandbox?.hosts,
  Network: sandbox?.hosts?.length ? undefined : sandbox?.network,
});

export async function list(options: Common): Promise<void> {
  const servers = await (await signedIn(options)).all('GET /servers');
  showList(
    options,
    servers,
    {
      NAME: ({ name }) => name,
      ENABLED: ({ enabled }) => enabled,
      HEALTH: ({ health }) => health,
      TOOLS: ({ tools }) => tools.length,
      WAITING: waitingAt,
      TARGET: (server) => targetText(server) + (server.connector ? ` via ${server.connector}` : ''),
    },
    'There are no servers. Add one: gatehouse servers add NAME URL',
  );
  for (const warning of expiryNotes(servers)) note(warning);
}

export async function describe(name: string, options: Common): Promise<void> {
  const server = await (await signedIn(options)).call('GET /servers/{name}', { name });
  const lines = fields({
    Name: server.name,
    Target: targetText(server),
    Connector: server.connector,
    Package: server.package && `${server.package.name} ${server.package.version}`,
    'Proxy URL': server.proxyUrl,
    Enabled: server.enabled,
    Health: server.health,
    Checked: time(server.checkedAt),
    'Last error': server.lastError && `${time(server.lastErrorAt)} ${server.lastError}`,
    Transport: server.transport,
    Protocol: server.protocolVersions,
    Headers: server.headerNames,
    OAuth: server.auth?.type,
    Scopes: server.auth?.scopes,
    ...tlsFields(server),
    Variables: server.envNames,
    Isolation: server.isolation,
    ...sandboxFields(server),
    Timeout: server.timeout,
    Sampling: server.sampling,
    Roots: server.roots,
    'On text change': server.onTextChange,
  });
  show(options, server, [...lines, '', ...toolLines(server)], server.warnings);
}

export async function add(
  name: string,
  target: string[],
  options: Common & TargetOptions & Settings & { timeout?: string; disabled?: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const { timeout, disabled, onTextChange, sampling, roots } = options;
  const body = {
    name,
    timeout,
    onTextChange,
    sampling,
    roots,
    enabled: !disabled,
    ...(await targetOf(target, options)),
  };
  const server = await withProgress(options, 'Connecting', () =>
    client.call('POST /servers', { body }),
  );
  show(options, server, [`Added ${name}.`, ...toolLines(server)], server.warnings);
}

export async function edit(
  name: string,
  options: Common & Settings & SandboxOptions & UrlOptions,
): Promise<void> {
  const { onTextChange, sampling, roots } = options;
  if (
    (onTextChange ?? sampling ?? roots) === undefined &&
    !editsSandbox(options) &&
    !editsUrl(options)
  )
    throw new Failure('usage', 'Say what to change. See gatehouse servers edit --help.');
  const client = await signedIn(options);
  const before = editsSandbox(options)
    ? await client.call('GET /servers/{name}', { name })
    : undefined;
  if (before && !before.sandbox)
    throw new Failure('usage', `${name} is reached by a URL, so it has no folders, hosts or home.`);
  const sandbox = before?.sandbox && editSandbox(before.sandbox, options);
  const body = { onTextChange, sampling, roots, sandbox, ...(await urlEditOf(options)) };
  const server = await withProgress(options, 'Saving', () =>
    client.call('PATCH /servers/{name}', { name, body }),
  );
  const access = sandbox ? fields(sandboxFields(server)) : [];
  show(options, server, [`Saved ${name}.`, ...access, ...toolLines(server)], server.warnings);
}

export async function grant(name: string, scopes: string[], options: Common): Promise<void> {
  const client = await signedIn(options);
  const server = await withProgress(options, 'Connecting', () =>
    client.call('POST /servers/{name}/scopes', { name, body: { scopes } }),
  );
  show(options, server, `The scopes of ${name}: ${server.auth?.scopes.join(' ')}`, server.warnings);
}

const switchTo = (enabled: boolean) => async (name: string, options: Common) => {
  const client = await signedIn(options);
  const server = await client.call('PATCH /servers/{name}', { name, body: { enabled } });
  show(options, server, `${enabled ? 'Enabled' : 'Disabled'} ${name}.`, server.warnings);
};

export const enable = switchTo(true);
export const disable = switchTo(false);

export async function refresh(name: string, options: Common): Promise<void> {
  const client = await signedIn(options);
  const server = await withProgress(options, 'Connecting', () =>
    client.call('POST /servers/{name}/refresh', { name }),
  );
  show(options, server, toolLines(server), server.warnings);
}

export async function update(name: string, options: Common): Promise<void> {
  const client = await signedIn(options);
  const server = await withProgress(options, 'Downloading', () =>
    client.call('POST /servers/{name}/update', { name }),
  );
  const runs = `${name} runs ${server.package?.name} ${server.package?.version}.`;
  show(options, server, [runs, ...toolLines(server)], server.warnings);
}

export async function remove(name: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const { id, command } = await client.call('GET /servers/{name}', { name });
  await confirm(
    `Remove the server ${name} from ${client.connection.slug}, with its credentials${command ? ' and homes' : ''}?`,
    options,
  );
  await client.call('DELETE /servers/{name}', { name });
  show(options, { id, name, removed: true }, `Removed ${name}.`);
}
