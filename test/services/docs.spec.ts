// In the manual, a block marked `sh` is run and one marked `yaml` is checked as a policy.
// Blocks marked `shell` or `yml` are only shown.
import { mkdirSync, symlinkSync } from 'node:fs';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { freePort, Program, ROOT } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { connectWith } from '../support/client-settings.js';
import { blocks, pages } from '../support/docs.js';

const QUICKSTART = 'docs/quickstart.md';
const quickstart = blocks(QUICKSTART, 'sh');

const operator = { GATEHOUSE_OPERATOR_TOKEN: 'the-token-of-the-operator' };

let gatehouse, server, port;
let runs = 0;
beforeAll(async () => {
  gatehouse = await Gatehouse.prepare(operator);
  await gatehouse.start();
});
afterAll(() => gatehouse.destroy());
beforeEach(async () => {
  port = await freePort();
  server = new Program(process.execPath, ['dist/tools/example-server.js', String(port)]);
  await server.ready(/is ready/);
});
afterEach(() => server.stop());

// A line such as `call TOOL # runs` or `call TOOL # tool_not_allowed` must end as its comment says.
const OUTCOME =
  '.result | values | ._meta["gatehouse/decision"].code // if .isError then "fails" else "runs" end';
const checkingOutcomes = (script) =>
  script.replaceAll(/^(call .*?) +# (\w+)$/gm, `$1 | jq -r '${OUTCOME}' | grep -x $2`);

/** The pages share one installation, so each gets a folder and slugs of its own. */
async function run(commands) {
  const home = `${gatehouse.dataDir}/page${++runs}`;
  mkdirSync(`${home}/bin`, { recursive: true });
  symlinkSync(`${ROOT}/bin/gatehouse.js`, `${home}/bin/gatehouse`);
  const env = {
    PATH: `${home}/bin:${process.env.PATH}`,
    XDG_CONFIG_HOME: `${home}/config`,
    ...operator,
    API: gatehouse.apiUrl,
    SERVER: `http://127.0.0.1:${port}/mcp`,
  };
  const script = checkingOutcomes(commands.join('\n')).replaceAll(
    /acme|globex/g,
    (slug) => slug + runs,
  );
  const output = await new Program('bash', ['-euo', 'pipefail', '-c', script], {
    env,
    cwd: home,
  }).succeeds();
  if (process.env.SHOW_OUTPUT) process.stdout.write(output);
  // curl exits with 0 when the API answers with an error, whose type is always this.
  expect(output).not.toContain('about:blank');
  return output;
}

test(`${QUICKSTART} runs as written`, async () => {
  const output = await run(quickstart);
  for (const shown of ['Ship on Friday.', 'tool_not_allowed', 'intact'])
    expect(output).toContain(shown);
});

test.each(pages.filter((page) => page !== QUICKSTART && blocks(page, 'sh').length > 0))(
  '%s runs as written, after the quickstart',
  (page) => run([...quickstart, ...blocks(page, 'sh')]),
);

test("the manual's policies are accepted", async () => {
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  const policies = ['README.md', ...pages].flatMap((page) => blocks(page, 'yaml'));
  expect(policies.length).toBeGreaterThan(0);
  for (const policy of policies) await tenant.api('PUT', '/policy?dryRun=true', policy);
});

test("the manual's client settings work in the SDK client", async () => {
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  await tenant.api('POST', '/servers', { name: 'notes', url: `http://127.0.0.1:${port}/mcp` });
  const { apiKey } = await tenant.addAgent('user');
  const settings = pages
    .flatMap((page) => blocks(page, 'json'))
    .filter((block) => block.includes('AGENT_KEY'));
  expect(settings.length).toBeGreaterThanOrEqual(3);
  for (const block of settings) {
    const filled = block
      .replace('PROXY_URL', tenant.proxyUrl)
      .replace('AGENT_KEY', apiKey)
      .replace('/path/to/gatehouse', ROOT);
    const client = await connectWith(Object.values(JSON.parse(filled))[0].gatehouse);
    expect((await client.listTools()).tools).toMatchObject([{ name: 'notes__read_note' }]);
    await client.close();
  }
});

test('the demo runs', async () => {
  const output = await new Program('npm', ['run', 'demo']).succeeds();
  expect(output).toMatch(
    /Ship on Friday[^]*Gatehouse refused this call[^]*intact[^]*tool\.call +deny[^]*intact: \d+ records/,
  );
});
