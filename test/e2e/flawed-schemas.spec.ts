import { useDeployment } from '../support/deployment.js';
import { tool } from '../support/mock-server.js';
import { codeOf, textOf } from '../support/raw-agent.js';
import { SDK_CLIENTS } from '../support/sdk-clients.js';

const deployment = useDeployment();

const limit = { type: 'integer', maximum: 50 };
const SCHEMAS = {
  draft3: { properties: { limit, query: { type: 'string', required: false } } },
  openapi: { properties: { limit: { ...limit, maximum: 51, exclusiveMaximum: true } } },
  php: { properties: [], allOf: [{ properties: { limit } }] },
  go: { properties: { limit, filter: true }, required: null },
  dangling: { properties: { limit, page: { $ref: '#/components/schemas/Page' } } },
  python: { type: 'dict', properties: { limit, query: 'str' }, required: 'query' },
};
const tools = Object.entries(SCHEMAS).map(([name, schema]) =>
  tool(name, { inputSchema: { type: 'object', ...schema } }),
);

describe('tools whose schemas have flaws', () => {
  let connected;
  beforeAll(async () => (connected = await deployment.connect({ tools })));

  test.each(SDK_CLIENTS)('are all listed to %s', async (_, connect) => {
    const client = await connect(`${connected.tenant.proxyUrl}/mock`, connected.credential.apiKey);
    const listed = (await client.listTools()).tools;
    await client.close();
    expect(listed.map(({ name }) => name)).toEqual(Object.keys(SCHEMAS));
    expect(listed[0].inputSchema).toEqual(tools[0].inputSchema);
  });

  test('show an admin what is not enforced', async () => {
    const { items } = await connected.tenant.api('GET', '/servers/mock/tools');
    expect(items.flatMap(({ name, unenforced }) => unenforced.map((part) => name + part))).toEqual([
      'dangling/properties/page/$ref: it does not name one schema within this one',
      'python/type: it is not a type of JSON Schema',
      'python/properties/query: it is not a schema',
      'python/required: it is not a list of names',
    ]);
  });

  test.each(Object.keys(SCHEMAS))('keep the rest enforced: %s', async (name) => {
    const { agent } = connected;
    expect(codeOf(await agent.call(name, { limit: 50, page: 2 }))).toBe('ok');
    expect(codeOf(await agent.call(name, { limit: 51 }))).toBe('schema_mismatch');
  });
});

describe('tools whose output schemas have flaws', () => {
  const returning = (name, rows) =>
    tool(name, { outputSchema: { type: 'object', properties: { rows } } });
  const sound = returning('sound', { type: 'array', items: { $ref: '#' } });
  const flawed = [
    { type: 'array', required: true },
    { properties: [] },
    { maximum: 1, exclusiveMaximum: false },
    { $ref: '#/components/schemas/Rows' },
    { pattern: '(?i)^row' },
    { nullable: true },
  ].map((rows, at) => returning(`flawed${at}`, rows));

  test.each(SDK_CLIENTS)('are listed to %s without them', async (_, connect) => {
    const { tenant, credential } = await deployment.connect({ tools: [sound, ...flawed] });
    const client = await connect(tenant.proxyUrl, credential.apiKey);
    const listed = await client.listTools().finally(() => client.close());
    expect(Object.fromEntries(listed.tools.map((one) => [one.name, one.outputSchema]))).toEqual({
      ...Object.fromEntries(flawed.map(({ name }) => [`mock__${name}`, undefined])),
      mock__sound: sound.outputSchema,
    });
    expect(listed.tools).toHaveLength(flawed.length + 1);
  });
});

test('an argument with a default may be left out, a nullable one may be null, and neither is filled in', async () => {
  const properties = {
    format: { $ref: '#/$defs/Format' },
    state: { type: 'string', enum: ['open', 'closed'], nullable: true },
  };
  const $defs = { Format: { enum: ['csv', 'tsv'], default: 'csv' } };
  const inputSchema = { type: 'object', properties, required: ['format', 'state'], $defs };
  const { agent } = await deployment.connect({ tools: [tool('export', { inputSchema })] });
  expect(textOf(await agent.call('export', { state: null }))).toBe('{"state":null}');
  expect(textOf(await agent.call('export', {}))).toContain('state is missing');
  expect(codeOf(await agent.call('export', { state: null, format: 'xls' }))).toBe(
    'schema_mismatch',
  );
});
