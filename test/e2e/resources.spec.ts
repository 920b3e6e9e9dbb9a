import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf, RawAgent, StatelessAgent } from '../support/raw-agent.js';

const deployment = useDeployment();
const LONG_NAME = 'a prompt with spaces';
const capabilities = {
  tools: {},
  prompts: {},
  completions: {},
  logging: {},
  resources: { subscribe: true, listChanged: true },
};

const library = (owner, uris) => ({
  capabilities,
  handlers: {
    'resources/list': ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return {
        resources: [{ uri: uris[at], name: uris[at] }],
        nextCursor: uris[at + 1] && String(at + 1),
      };
    },
    'resources/templates/list': () => ({
      resourceTemplates: [{ name: 't', uriTemplate: `db://${owner}/{id}` }],
    }),
    'resources/read': ({ params: { uri } }) => ({ contents: [{ uri, text: `${owner} ${uri}` }] }),
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'logging/setLevel': () => ({}),
    'prompts/list': () => ({ prompts: [{ name: 'greet' }, { name: LONG_NAME }] }),
    'prompts/get': ({ params }) => ({ description: `${owner} ${params.name}`, messages: [] }),
    'completion/complete': ({ params }) => ({
      completion: { values: params.ref.name ? [params.ref.name] : ['public/a', 'private/b'] },
    }),
  },
});

const URIS = ['file:///public/a', 'file:///private/b', 'file:///public/keys/c'];
const NARROW = {
  allow: [{ resources: ['mock/file:///public/*'], prompts: ['mock/greet'] }],
  deny: [{ name: 'no-keys', resources: ['mock/file:///public/keys/*'] }],
};
const read = (agent, uri) => agent.request('resources/read', { uri });
const updated = (uri) => ({ method: 'notifications/resources/updated', params: { uri } });

test('the policy decides on resources and prompts, and the log has them', async () => {
  const { tenant, agent, server, credential } = await deployment.connect({
    policy: NARROW,
    ...library('mock', URIS),
  });
  const combined = new RawAgent(tenant.proxyUrl, credential.apiKey);
  expect((await combined.request('resources/list')).result.resources.map(({ uri }) => uri)).toEqual(
    [URIS[0]],
  );
  expect((await agent.request('resources/list', { cursor: '1' })).result).toEqual({
    resources: [],
    nextCursor: '2',
  });
  expect((await agent.request('resources/templates/list')).result.resourceTemplates).toEqual([]);
  expect((await agent.request('prompts/list')).result.prompts).toEqual([{ name: 'greet' }]);

  expect(codeOf(await read(agent, URIS[0]))).toBe('ok');
  const ways = [
    URIS[1],
    URIS[2],
    'file:///public/../private/b',
    'file:///public/%252e%252e/private/b',
    'file:///public//KEYS/c',
  ];
  for (const uri of ways) expect(codeOf(await read(combined, uri))).toBe('resource_not_allowed');
  expect(codeOf(await agent.request('resources/subscribe', { uri: URIS[1] }))).toBe(
    'resource_not_allowed',
  );
  expect(codeOf(await agent.request('prompts/get', { name: 'greet' }))).toBe('ok');
  expect(codeOf(await agent.request('prompts/get', { name: LONG_NAME }))).toBe(
    'prompt_not_allowed',
  );
  const suggest = async (ref) =>
    (await agent.request('completion/complete', { ref, argument: { name: 'path', value: '' } }))
      .result.completion.values;
  expect(await suggest({ type: 'ref/prompt', name: 'greet' })).toEqual(['greet']);
  expect(await suggest({ type: 'ref/resource', uri: 'file:///{path}' })).toEqual(['public/a']);

  expect(
    ['resources/read', 'resources/subscribe', 'prompts/get'].map(
      (method) => server.received(method).length,
    ),
  ).toEqual([1, 0, 1]);
  expect(
    (await tenant.events({ decision: 'allow' })).map(({ type, tool }) => `${type} ${tool}`),
  ).toEqual([`resource.read mock/${URIS[0]}`, 'prompt.get mock/greet']);
  expect(await tenant.events({ decision: 'deny' })).toHaveLength(ways.length + 2);
});

test('a read that returns several resources gives only the allowed ones', async () => {
  const handlers = {
    'resources/read': () => ({ contents: URIS.map((uri) => ({ uri, text: '' })) }),
  };
  const { agent } = await deployment.connect({ policy: NARROW, capabilities, handlers });
  expect((await read(agent, 'file:///public/')).result).toEqual({
    contents: [{ uri: URIS[0], text: '' }],
    _meta: { 'gatehouse/omitted': { count: URIS.length - 1 } },
  });
});

test("a slow server's prompts follow the first listing", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { tenant, credential } = await deployment.connect({
    capabilities,
    handlers: { 'prompts/list': () => held },
  });
  const agent = await new RawAgent(tenant.proxyUrl, credential.apiKey).initialize();
  const stream = await agent.listen();
  expect((await agent.request('prompts/list')).result.prompts).toEqual([]);
  release({ prompts: [{ name: 'late' }] });
  expect((await eventually(() => stream.messages[0])).method).toBe(
    'notifications/prompts/list_changed',
  );
  expect((await agent.request('prompts/list')).result.prompts).toEqual([{ name: 'mock__late' }]);
});

test('a rule for tools grants no resource or prompt', async () => {
  const { agent } = await deployment.connect({
    policy: { allow: [{ tools: ['*'] }, {}] },
    ...library('mock', URIS),
  });
  expect(codeOf(await read(agent, URIS[0]))).toBe('resource_not_allowed');
  expect(codeOf(await agent.request('prompts/get', { name: 'greet' }))).toBe('prompt_not_allowed');
});

test('the combined URL sends each resource and prompt to its own server, and to no other', async () => {
  const { tenant, credential, server } = await deployment.connect(library('mock', ['doc://same']));
  await tenant.api('POST', '/servers', {
    name: 'other',
    url: (await deployment.mockServer(library('other', ['doc://same', 'doc://own']))).url,
  });
  const agent = new RawAgent(tenant.proxyUrl, credential.apiKey);
  const textAt = async (uri) => (await read(agent, uri)).result.contents[0].text;

  expect(await textAt('db://other/7')).toBe('other db://other/7');
  expect(codeOf(await read(agent, 'doc://nobodys'))).toBe('resource_not_allowed');
  const { resources } = (await agent.request('resources/list')).result;
  expect(await Promise.all(resources.map(({ uri }) => textAt(uri)))).toEqual([
    'mock doc://same',
    'other doc://same',
    'other doc://own',
  ]);
  expect(server.received('resources/read')).toHaveLength(1);

  await tenant.api('PUT', '/policy', {
    allow: [{ resources: ['*'], prompts: ['*'] }],
    deny: [{ resources: ['other/doc://own'] }],
  });
  expect(codeOf(await read(agent, 'doc://own'))).toBe('resource_not_allowed');

  const { prompts } = (await agent.request('prompts/list')).result;
  const got = await Promise.all(prompts.map(({ name }) => agent.request('prompts/get', { name })));
  expect(got.map(({ result }) => result.description)).toEqual([
    'mock greet',
    `mock ${LONG_NAME}`,
    'other greet',
    `other ${LONG_NAME}`,
  ]);
});

test("a subscription and a log level outlive the server's restart, and only allowed updates arrive", async () => {
  const { agent, server } = await deployment.connect({ policy: NARROW, ...library('mock', URIS) });
  const stream = await agent.listen();
  await agent.request('resources/subscribe', { uri: URIS[0] });
  await agent.request('logging/setLevel', { level: 'error' });
  server.sessions.clear();
  for (const listener of server.listeners) listener.end();
  await eventually(() => server.received('resources/subscribe').length === 2);
  expect(server.received('logging/setLevel').map(({ message }) => message.params.level)).toEqual([
    'error',
    'error',
  ]);

  for (const uri of [URIS[1], URIS[0]]) server.broadcast(updated(uri));
  expect(await eventually(() => stream.messages[0])).toMatchObject(updated(URIS[0]));
  await agent.request('resources/unsubscribe', { uri: URIS[0] });
  expect(server.received('resources/unsubscribe')).toHaveLength(1);
});

test('a stateless client subscribes at an older server', async () => {
  const { agent, server, credential } = await deployment.connect({
    policy: NARROW,
    ...library('mock', URIS),
  });
  const leave = new AbortController();
  const notifications = { resourceSubscriptions: URIS };
  const stream = await new StatelessAgent(agent.url, credential.apiKey).begin(
    'subscriptions/listen',
    { notifications },
    { signal: leave.signal },
  );
  expect((await eventually(() => stream.messages[0])).params.notifications).toEqual({
    resourceSubscriptions: [URIS[0]],
  });

  server.broadcast({ method: 'notifications/resources/list_changed' });
  server.broadcast(updated(URIS[0]));
  expect((await eventually(() => stream.messages[1])).params).toEqual({
    uri: URIS[0],
    _meta: { 'io.modelcontextprotocol/subscriptionId': 1 },
  });
  leave.abort();
  await eventually(() => server.received('resources/unsubscribe').length);
});

test('an older client subscribes at a stateless server', async () => {
  let notify;
  const listen = ({ id, params: { notifications } }, { send }) => {
    const _meta = { 'io.modelcontextprotocol/subscriptionId': id };
    send({ method: 'notifications/subscriptions/acknowledged', params: { _meta, notifications } });
    notify = () =>
      send({ ...updated(), params: { _meta, uri: notifications.resourceSubscriptions[0] } });
  };
  const { agent } = await deployment.connect({
    stateless: true,
    capabilities,
    handlers: { 'subscriptions/listen': listen },
  });
  const stream = await agent.listen();
  expect((await agent.request('resources/subscribe', { uri: URIS[0] })).result).toEqual({});
  notify();
  expect((await eventually(() => stream.messages[0])).params).toEqual({ uri: URIS[0] });
});
