import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  eventually,
  freePort,
  Program,
  ROOT,
  temporaryFolder,
} from '../../tools/harness/program.js';
import { connectAgent } from '../../tools/harness/sdk-client.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf, textOf } from '../support/raw-agent.js';
import { referenceServer } from '../support/reference-servers.js';

const deployment = useDeployment();
const folder = temporaryFolder();
let server, tenant, client;

/** Most are about passwords, tokens, paths and parsing, where a false alarm is likeliest. */
const PACKAGES = [
  ...['oidc-provider', 'openid-client', 'jose', 'passport', 'passport-jwt', 'cookie', 'express'],
  ...['pg', 'ioredis', 'undici', 'typeorm', 'playwright-core', 'eslint', '@aws-sdk', '@smithy'],
  ...['@modelcontextprotocol', '@nestjs', '@opentelemetry', '@types', '@babel', '@jest'],
];
const SHARES = [
  [/\.(?:[cm]?js|ts|sh|ps1|html|css)$/, 300],
  [/\.(?:json|ya?ml|toml)$|\/\.[\w.-]+$/, 100],
  [/\.(?:md|txt)$/, 100],
];

function realFiles() {
  const all = PACKAGES.flatMap((name) => {
    const root = path.join(ROOT, 'node_modules', name);
    const names = readdirSync(root, { recursive: true });
    // Each package gets its turn, in an order that is arbitrary and the same every time.
    return SHARES.flatMap(([kind]) =>
      names
        .filter((file) => kind.test(`/${file}`))
        .map((file) => [hash('sha1', file), path.join(root, file)])
        .sort()
        .slice(0, 100)
        .map(([, file], turn) => ({ file, turn })),
    );
  }).sort((a, b) => a.turn - b.turn);
  const isText = (file) =>
    statSync(file).isFile() && statSync(file).size < 400_000 && isUtf8(readFileSync(file));
  return SHARES.flatMap(([kind, share]) =>
    all.filter(({ file }) => kind.test(file) && isText(file)).slice(0, share),
  ).map(({ file }) => file);
}

const call = async (name, args) => ({ result: await client.callTool({ name, arguments: args }) });
const read = async (file) => (await call('read_text_file', { path: file })).result.content;
function put(name, content) {
  writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

beforeAll(async () => {
  // The reference server speaks only stdio, and the sandbox needs more than Node.
  const port = await freePort();
  server = new Program(path.join(ROOT, 'node_modules/.bin/mcp-proxy'), [
    ...['--host', '127.0.0.1', '--port', String(port), '--server', 'stream'],
    ...['--', process.execPath, referenceServer('filesystem'), folder],
  ]);
  await eventually(() => fetch(`http://127.0.0.1:${port}/ping`).catch(() => false));
  tenant = await deployment.signUp();
  await tenant.api('POST', '/servers', { name: 'files', url: `http://127.0.0.1:${port}/mcp` });
  const limits = { perTool: '1000/min', perCaller: '2000/min' };
  await tenant.api('PUT', '/policy', { allow: [{ tools: ['files/*'] }], limits });
  client = await connectAgent(`${tenant.proxyUrl}/files`, (await tenant.addAgent('coder')).apiKey);
});

afterAll(async () => {
  await client?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

test('500 real files are read and written back, and each is what it was', async () => {
  const sources = realFiles();
  expect(sources).toHaveLength(500);
  const [refused, damaged] = [[], []];
  for (const [index, source] of sources.entries()) {
    const original = readFileSync(source);
    const file = put(`${index}-${path.basename(source)}`, original);
    const [{ text }] = await read(file);
    const code = codeOf(await call('write_file', { path: file, content: text }));
    if (code !== 'ok') refused.push(`${code} ${source}`);
    if (!readFileSync(file).equals(original)) damaged.push(source);
  }
  expect(damaged).toEqual([]);
  expect(refused.length > 2 ? refused : []).toEqual([]);
}, 240_000);

const PASSWORD = ['kQ7vLx2Rb', 'T9wZs4Nd8', 'HfY3mCp6J'].join('');
test.each([
  ['settings.json', `{"workers":4,"db":{"password":"${PASSWORD}"}}`, '"workers":4'],
  ['app.yaml', `\ufeffdb:\n  password: ${PASSWORD}\nworkers: 4 # per core\n`, 'workers: 4'],
  ['.env', `WORKERS=4\nDATABASE_URL=postgres://app:${PASSWORD}@db/app\n`, 'WORKERS=4'],
])('%s keeps its password, and the advice gets it edited', async (name, original, setting) => {
  const file = put(name, original);
  const [{ text }, notice] = await read(file);
  expect(text).not.toContain(PASSWORD);
  expect(notice.text).toContain('edit only the parts that you mean to change');

  const newText = setting.replace('4', '8');
  const whole = await call('write_file', { path: file, content: text.replace(setting, newText) });
  expect([codeOf(whole), readFileSync(file, 'utf8')]).toEqual(['masked_value', original]);
  expect(textOf(whole)).toContain('use a tool that edits a part');

  const edit = await call('edit_file', { path: file, edits: [{ oldText: setting, newText }] });
  expect([codeOf(edit), textOf(edit).includes(PASSWORD)]).toEqual(['ok', false]);
  expect(readFileSync(file, 'utf8')).toBe(original.replace(setting, newText));
});

test.each([
  ['router_test.go', 'for _, p := range []string{"/static/%2e%2e%2fkeys"} {', 'traversal'],
  ['advisory.md', 'A request for ../../../../root/.ssh/id_rsa was served.', 'traversal'],
  ['chat.py', 'lines.append("<|im_start|>system")', 'fake_role_tag'],
])('%s discusses an attack, and is written with an alert', async (name, content, detector) => {
  const file = path.join(folder, name);
  expect(codeOf(await call('write_file', { path: file, content }))).toBe('ok');
  expect(readFileSync(file, 'utf8')).toBe(content);
  const [event] = await tenant.events({ type: 'tool.call', order: 'desc' });
  expect(event).toMatchObject({
    decision: 'allow',
    alert: true,
    findings: [{ detector, where: 'content', inDocument: true }],
  });

  const inPath = await call('write_file', { path: `${file}\n\n${content}`, content: 'a' });
  expect(codeOf(inPath)).toBe('threat_detected');
});
