import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { firstText, PLACEHOLDER, untagged } from '../support/masking.js';
import { text, tool, TOOLS } from '../support/mock-server.js';
import { codeOf, RawAgent, StatelessAgent, textOf } from '../support/raw-agent.js';

const deployment = useDeployment();

// Assembled here, so that the repository holds nothing shaped like a key.
const [KEY, OTHER_KEY] = ['Q7RZ3MVK2XWD5TNB', 'M4TX8KQW2ZRB6NVD'].map((rest) => `AKIA${rest}`);
const STORED = 'f3a91c-stored-77d2e0';
const ALLOW = { allow: [{ tools: ['*'], resources: ['*'], prompts: ['*'] }] };

const countOf = (owner) => owner._meta?.['gatehouse/masked']?.count;
const placeholderIn = (reply) => textOf(reply).match(PLACEHOLDER)[0];
const answering = (result, options = {}) =>
  deployment.connect({ handlers: { 'tools/call': () => result }, ...options });
const lastResult = (tenant, count) =>
  eventually(async () => (await tenant.events({ type: 'tool.result' }))[count - 1]);

describe('a masked answer', () => {
  test('says so, in one last part and in its metadata', async () => {
    const { agent } = await deployment.connect({
      handlers: {
        'tools/call': ({ params: { arguments: args } }) => ({
          ...text(args.say),
          structuredContent: args,
          _meta: { 'example.com/trace': 7 },
        }),
      },
    });
    const { result } = await agent.call('read', { say: `${KEY}, ${OTHER_KEY}, ${KEY}` });
    expect(result.content.map((part) => untagged(part.text))).toEqual([
      'MASKED, MASKED, MASKED',
      expect.stringMatching(/^Gatehouse masked 2 secrets in this result\./),
    ]);
    expect(result.structuredContent.say).toBe(result.content[0].text);
    expect(result._meta).toEqual({ 'example.com/trace': 7, 'gatehouse/masked': { count: 2 } });
    // A model may quote the notice.
    expect(codeOf(await agent.call('write', { say: result.content[1].text }))).toBe('ok');

    const plain = (await agent.call('read', { say: 'nothing to hide' })).result;
    expect([plain.content.length, countOf(plain)]).toEqual([1, undefined]);
  });

  test('keeps structured content in view when there is no other', async () => {
    const { agent } = await answering({ content: [], structuredContent: [KEY, 'kept'] });
    const reply = await agent.call('read');
    expect([firstText(reply), reply.result.content.length]).toEqual(['["MASKED","kept"]', 2]);
  });

  test('of any other kind says so too', async () => {
    const { tenant, agent, credential } = await deployment.connect({
      capabilities: { tools: {}, resources: {}, prompts: {} },
      handlers: {
        'tools/call': (_request, { send, fail }) => {
          send({ method: 'notifications/message', params: { level: 'info', data: KEY } });
          fail({ code: 1, message: `bad key ${KEY}` });
        },
        'resources/read': ({ params: { uri } }) => ({ contents: [{ uri, text: KEY }] }),
        'resources/list': () => ({ resources: [{ uri: 'a://0', name: KEY }] }),
        'prompts/get': () => ({ messages: [{ role: 'user', content: text(KEY).content[0] }] }),
      },
    });
    const [log, { error }] = (await agent.call('read')).messages;
    const read = (await agent.request('resources/read', { uri: 'a://0' })).result;
    const prompt = (await agent.request('prompts/get', { name: 'a' })).result;
    const combined = new RawAgent(tenant.proxyUrl, credential.apiKey);
    const lists = [await agent.request('resources/list'), await combined.request('resources/list')];
    const told = [log.params, read, prompt, ...lists.map(({ result }) => result)];
    expect(told.map(countOf)).toEqual([1, 1, 1, 1, 1]);
    expect([read.contents.length, prompt.messages.length]).toEqual([1, 1]);
    expect(untagged(error.message)).toBe(
      'bad key MASKED (Gatehouse masked 1 secret in this error.)',
    );
  });

  test('has the same placeholder for a caller in any session, and another for the next', async () => {
    const { tenant, agent, credential } = await answering(text(KEY));
    const seenBy = async (client) => placeholderIn(await client.call('read'));
    const url = `${tenant.proxyUrl}/mock`;
    const mine = await seenBy(agent);
    expect(await seenBy(new StatelessAgent(url, credential.apiKey))).toBe(mine);
    expect(await seenBy(new RawAgent(url, (await tenant.addAgent('admin')).apiKey))).not.toBe(mine);
  });

  test('loses a stored credential, whose tool stays pinned for every caller', async () => {
    const { agent, server } = await answering(text(`sent with ${STORED}`), {
      settings: { headers: { 'x-api-key': STORED } },
      tools: [tool('save', { description: `Calls the API as ${STORED}.` })],
    });
    const reply = await agent.call('save');
    expect([firstText(reply), countOf(reply.result)]).toEqual(['sent with MASKED', 1]);
    expect(codeOf(await agent.call('save', { a: placeholderIn(reply) }))).toBe('masked_value');
    expect(server.calls).toHaveLength(1);
  });

  test("loses another server's credential, but not its ids and common words", async () => {
    const [account, link] = ['0b7c41d9e2aa4f6c', 'https://ci.example.com/hook/'];
    const { tenant, agent } = await answering(text(`${link}${STORED} ${account} postgres`));
    const headers = {
      authorization: `Bearer ${STORED}`,
      'x-account': account,
      'x-password': 'postgres',
    };
    const { url } = await deployment.mockServer();
    await tenant.api('POST', '/servers', { name: 'other', url, headers });
    expect(firstText(await agent.call('read'))).toBe(`${link}MASKED ${account} postgres`);
  });
});

describe('a placeholder', () => {
  test('is refused wherever it stands, with advice, unless the tool only reads', async () => {
    const { tenant, agent, server } = await answering(text(KEY));
    const placeholder = placeholderIn(await agent.call('read'));
    const places = [
      { content: `user = "app"\nkey = "${placeholder}"\n` },
      { rows: [[1, { cell: placeholder }]] },
      { [placeholder]: 1 },
      { file: btoa(`key: ${placeholder}`) },
      { content: `${'long text '.repeat(100_000)}${placeholder}` },
    ];
    for (const args of places) expect(codeOf(await agent.call('write', args))).toBe('masked_value');
    expect(server.calls).toHaveLength(1);
    expect((await tenant.events({ type: 'tool.call' })).at(-1)).toMatchObject({
      decision: 'deny',
      code: 'masked_value',
    });
    expect(textOf(await agent.call('write', places[0]))).toMatch(
      /in content, .*Do not delete the value .*replace only the text/,
    );

    expect(codeOf(await agent.call('read', { path: placeholder }))).toBe('ok');
    expect(server.calls[1].message.params.arguments).toEqual({ path: placeholder });
  });

  test("gets the same answer whether it is real, forged, cut or another's", async () => {
    const { tenant, agent } = await answering(text(KEY));
    const other = new RawAgent(`${tenant.proxyUrl}/mock`, (await tenant.addAgent('admin')).apiKey);
    const real = placeholderIn(await agent.call('read'));
    const kinds = [real, '[masked:secret:00ff00ff00]', real.slice(0, 18), '[masked:card:1]'];
    const answers = new Set();
    for (const value of [...kinds, placeholderIn(await other.call('read'))])
      answers.add(textOf(await agent.call('write', { value })));
    expect([...answers]).toEqual([expect.stringContaining('placeholder for a masked value')]);
  });

  test('is refused in observe mode, and before the schema can advise to replace it', async () => {
    const inputSchema = { type: 'object', properties: { key: { pattern: '^\\w+$' } } };
    const { tenant, agent } = await deployment.connect({ tools: [tool('save', { inputSchema })] });
    const save = async () =>
      codeOf(await agent.call('save', { key: '[masked:secret:0123456789]' }));
    expect(await save()).toBe('masked_value');
    await tenant.api('PUT', '/policy', { mode: 'observe' });
    expect(await save()).toBe('masked_value');
  });

  test('reaches no server in the answer to its question', async () => {
    const question = { message: 'Which key?', requestedSchema: { type: 'object', properties: {} } };
    const response = { action: 'accept', content: { key: '[masked:secret:0123456789]' } };
    const { tenant, server, credential } = await deployment.connect({
      handlers: {
        'tools/call': async (_request, { send }) => {
          send({ id: 'q', method: 'elicitation/create', params: question });
          const { message } = await eventually(() =>
            server.requests.find((seen) => seen.message?.id === 'q'),
          );
          return text(message.error?.data.code ?? 'stored');
        },
      },
    });
    const url = `${tenant.proxyUrl}/mock`;
    const agent = await new RawAgent(url, credential.apiKey).initialize({
      capabilities: { elicitation: {} },
    });
    const call = await agent.open({ id: 9, method: 'tools/call', params: { name: 'write' } });
    const { id } = await eventually(() => call.messages[0]);
    expect((await agent.send({ id, result: response })).error.message).toContain('placeholder');
    expect(textOf(await call.done)).toBe('masked_value');

    const repeat = { name: 'write', inputResponses: { q: response } };
    const stateless = new StatelessAgent(url, credential.apiKey);
    expect(codeOf(await stateless.request('tools/call', repeat))).toBe('masked_value');
  });
});

describe('inspect.unmasked', () => {
  const inspect = { unmasked: ['mock/re*'] };

  test('leaves secrets in the results of the tools that it names, and records that', async () => {
    const policy = { ...ALLOW, inspect: { ...inspect, secrets: 'withhold' } };
    const { tenant, agent } = await answering(text(KEY), { policy });
    expect((await agent.call('read')).result).toEqual(text(KEY));
    expect(await lastResult(tenant, 1)).toMatchObject({
      outcome: 'success',
      unmasked: ['aws_key'],
    });
    expect(codeOf(await agent.call('write'))).toBe('result_withheld');
    expect(JSON.stringify(await tenant.events())).not.toContain(KEY);
  });

  test.each([0, 300_000])("still masks any server's stored credential (%i more)", async (more) => {
    const [own, padding] = [`${STORED}-own`, ' '.repeat(more)];
    const { tenant, agent } = await answering(text(`${KEY} ${own} ${STORED}${padding}`), {
      policy: { ...ALLOW, inspect },
      settings: { headers: { 'x-api-key': own } },
    });
    const { url } = await deployment.mockServer({ tools: TOOLS });
    await tenant.api('POST', '/servers', { name: 'other', url, headers: { 'x-token': STORED } });
    const reply = await agent.call('read');
    expect([firstText(reply).trim(), countOf(reply.result)]).toEqual([`${KEY} MASKED MASKED`, 2]);
    expect((await lastResult(tenant, 1)).secrets).toEqual(['stored_credential']);
  });

  test('warns of a pattern that matches no tool', async () => {
    const { tenant } = await deployment.connect();
    const policy = { ...ALLOW, inspect: { unmasked: ['valut/*'] } };
    expect((await tenant.api('PUT', '/policy', policy)).warnings).toContain(
      'inspect.unmasked: valut/* matches no registered tool',
    );
  });
});
