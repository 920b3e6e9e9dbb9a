import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { eventually, freePort, ROOT, temporaryFolder } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { tool, TOOLS } from '../support/mock-server.js';
import { RawAgent } from '../support/raw-agent.js';

const HOSTILE = 'a\u001b[2J\u009b31m\u202eb\nc';
const STEERING = /(?!\n)[\p{Cc}\p{Cf}]/u;
const WHY = /refused .* there is no such tool/;
const POLICY = `allow: [{ name: all, tools: [mock/*] }]
approve: [{ name: ask, tools: [mock/write], hold: 0s }]
tests: [{ roles: [user], tool: mock/write, expect: hold }]
`;

const deployment = useDeployment();
const folder = temporaryFolder();
const children = [];
afterAll(() => {
  for (const child of children) child.kill();
  rmSync(folder, { recursive: true });
});

function start(line, { env = {}, input = '', node = [] } = {}) {
  const child = spawn(process.execPath, [...node, `${ROOT}/bin/gatehouse.js`, ...line.split(' ')], {
    cwd: folder,
    env: { XDG_CONFIG_HOME: folder, GATEHOUSE_MISSPELT: '1', ...env },
  });
  child.stdin.on('error', () => undefined).end(input);
  children.push(child);
  return child;
}

async function run(line, options?) {
  const child = start(line, options);
  const [out, err, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  expect(out + err).not.toMatch(STEERING);
  return { line, code, out, err };
}

async function ok(line, options?) {
  const result = await run(line, options);
  expect(result).toEqual({ line, code: 0, err: '', out: result.out });
  return result.out;
}

const json = async (line, options?) => JSON.parse(await ok(`${line} --json`, options));

async function fails(line, code, message, options?) {
  expect(await run(line, options)).toEqual({
    line,
    code,
    out: '',
    err: expect.stringMatching(message),
  });
}

const shows = async (line, pattern, options?) => expect(await ok(line, options)).toMatch(pattern);

test('the help loads no server and no library but commander', async () => {
  const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const hook = `import { writeSync } from 'node:fs';
    export const load = (url, context, next) => (writeSync(2, url + '\\n'), next(url, context));`;
  const register = `import { register } from 'node:module'; register(${JSON.stringify(asModule(hook))});`;
  const { code, out, err } = await run('--help', { node: ['--import', asModule(register)] });

  expect(code).toBe(0);
  expect(out).toMatch(/Set up a tenant:[^]*Examples:/);
  expect(err).toContain('/apps/cli/src/commands/policy.js');
  const light = /\/(node_modules\/commander|bin|dist\/libs\/base\/src\/text|dist\/apps\/cli)\//;
  expect(err.split('\n').filter((url) => url.startsWith('file:') && !light.test(url))).toEqual([]);
});

test('a tenant is set up, governed and audited without curl', async () => {
  const { apiUrl } = deployment.gatehouse;
  const slug = `cli-${randomBytes(4).toString('hex')}`;
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const server = await deployment.mockServer({ tools: [...TOOLS] });
  writeFileSync(`${folder}/policy.yaml`, `\ufeff${POLICY.replaceAll('\n', '\r\n')}`);
  writeFileSync(`${folder}/utf16.yaml`, `\ufeff${POLICY}`, 'utf16le');
  writeFileSync(`${folder}/bad.json`, '{\n  // a comment\n  "alow": [],\n}');

  const tenant = await json(`tenants create ${slug} --email owner@example.com --url ${apiUrl}`);
  expect(statSync(`${folder}/gatehouse/logins.json`).mode & 0o777).toBe(0o600);

  const [[{ keyId }], agent, approver] = await Promise.all([
    json('keys list owner@example.com'),
    json('agents add bot --role user'),
    json('members add ana@example.com --role approver'),
    shows(`servers add mock ${server.url} --bearer-from TOKEN --header X-Key`, /3 tools/, {
      env: { TOKEN: 'from-a-variable' },
      input: 'from-stdin\n',
    }),
    fails('policy check bad.json', 1, /^bad\.json:3: alow is not a known field\n$/),
    fails('policy check utf16.yaml', 1, /^utf16\.yaml: The file is not UTF-8\. Save it as UTF-8/),
    fails('agents list --bogus --json', 3, /^\{"error":\{"code":"usage"/),
    fails('policy rollback --version 3', 3, /unknown option/),
    fails('audit search --from yesterday', 3, /an age such as/),
    fails('agent list', 3, /unknown command/),
    // The stored key must not follow the variable to another address.
    fails('whoami', 4, /not logged in at/, { env: { GATEHOUSE_API_URL: nowhere } }),
    fails(`login --url ${nowhere}`, 7, /did not answer/, { input: 'ghk_x' }),
  ]);
  expect(server.requests[0].headers).toMatchObject({
    authorization: 'Bearer from-a-variable',
    'x-key': 'from-stdin',
  });

  const tail = start('audit tail --decision hold --json');
  let tailed = '';
  tail.stdout.on('data', (chunk) => (tailed += chunk));
  const asApprover = { env: { XDG_CONFIG_HOME: `${folder}/ana` } };
  server.tools.push(tool('added', { description: HOSTILE }));
  await Promise.all([
    shows('policy apply policy.yaml --yes', /Version 2/),
    shows('servers refresh mock', /1 change to review/),
    shows(`login --url ${apiUrl}/console/${slug}`, /ana@example.com \(approver\)/, {
      ...asApprover,
      input: `${approver.apiKey}\r\n`,
    }),
    fails('agents remove bot', 3, /--yes/),
    fails('agents suspend nobody', 5, /no agent "nobody"/),
  ]);

  const caller = await new RawAgent(`${tenant.proxyUrl}/mock`, agent.apiKey).initialize();
  await caller.request('tools/call', { name: HOSTILE });
  await caller.request('tools/call', { name: 'write', arguments: { note: HOSTILE } });
  const [[approval], [denied]] = await Promise.all([
    json('approvals list', asApprover),
    json('audit search --caller bot --decision deny'),
    shows(
      'audit search --decision refused',
      /^TIME .*\n.* refused +bot .*a<U\+001B>\[2J.*<U\+000A>c.*\n$/,
    ),
    shows('servers accept mock added --yes', /Accepted/),
    shows('policy explain mock__write --agent bot --expect hold', /^held .*rule ask/),
    run('policy explain mock/nothing --role user').then(({ out }) => expect(out).toMatch(WHY)),
    shows('policy diff policy.yaml --exit-code', /^$/),
  ]);
  expect(denied.tool).toBe(`mock/${HOSTILE}`);
  expect(JSON.parse(await eventually(() => tailed))).toMatchObject({ callId: approval.callId });

  // Its reader has gone when the next held call arrives.
  const tailEnded = Promise.all([text(tail.stderr), once(tail, 'exit')]);
  tail.stdout.destroy();
  await caller.request('tools/call', { name: 'write' });

  const inCi = {
    env: {
      XDG_CONFIG_HOME: `${folder}/ci`,
      GATEHOUSE_API_URL: apiUrl,
      GATEHOUSE_API_KEY: tenant.apiKey,
    },
  };
  await Promise.all([
    shows(`approvals approve ${approval.id} --yes`, /is approved/, asApprover).then(() =>
      shows(`approvals deny ${approval.id} --yes`, /is denied/, asApprover),
    ),
    shows(`audit show ${approval.callId}`, /Rule +ask\n/),
    shows(`audit show ${denied.callId}`, /Reason +there is no such tool/),
    shows('policy replay - --from 1h', /Newly refused +2\n/, { ...inCi, input: 'allow: []' }),
    shows('reports create csv -o audit.csv', /Chain: intact/),
    ok('keys issue owner@example.com'),
    shows('audit verify', /^intact: \d+ records/),
    fails('members add ana@example.com --role admin', 6, /already/),
  ]);
  expect(readFileSync(`${folder}/audit.csv`, 'utf8')).toContain('mock/write');
  expect(await tailEnded).toEqual(['', [0, null]]);

  // The owner has two keys by now, and the stored one is also in the variable.
  await shows(`keys rotate ${keyId} --overlap 0s --yes`, /Your login now uses the new key/, {
    env: { ...inCi.env, XDG_CONFIG_HOME: folder },
  });
  await Promise.all([
    json('policy rollback 1 --yes').then(({ version }) => expect(version).toBe(3)),
    run('agents add typo --role usr').then(({ err }) => expect(err).toContain('the role usr')),
    fails('whoami', 4, /revoked/, inCi),
    shows('logout', /Logged out/, asApprover),
  ]);
  expect(readFileSync(`${folder}/ana/gatehouse/logins.json`, 'utf8')).not.toContain('ghk_');
});

test('the operator suspends a tenant and sets its quotas', async () => {
  const { apiUrl, env: variables } = deployment.gatehouse;
  const { slug, apiKey } = await deployment.signUp();
  const { GATEHOUSE_OPERATOR_TOKEN } = variables;
  const env = { GATEHOUSE_API_URL: apiUrl, GATEHOUSE_API_KEY: apiKey };
  const asOperator = { env: { ...env, GATEHOUSE_OPERATOR_TOKEN } };
  await Promise.all([
    fails('operator tenants list', 4, /needs the operator's token/, { env }),
    ok(`operator tenants suspend ${slug} --reason unpaid --yes`, asOperator),
    ok(`operator tenants quotas ${slug} --rate 5/s --agents 0 --tools default`, asOperator),
  ]);
  await Promise.all([
    shows('operator tenants list', RegExp(`${slug} +suspended .* rate=5/s,agents=0 `), asOperator),
    shows(`operator tenants show ${slug}`, /Reason +unpaid[^]*members +1 +none/, asOperator),
  ]);
  await shows(`operator tenants resume ${slug}`, /is active/, asOperator);
});
