import { execFileSync, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { jest } from '@jest/globals';
import { LIMITS, readConfig } from '#libs/platform/config';
import { eventually } from '../../tools/harness/program.js';
import { startTinyproxy } from '../support/tinyproxy.js';
import { processesWith } from './helpers.js';

// Outside the sandbox, every name leads to this test's servers, and no query leaves the machine.
const lookedUp = [];
jest.unstable_mockModule('node:dns', () => ({
  lookup(name, options, callback) {
    lookedUp.push(name);
    setImmediate(callback, null, [{ address: '127.0.0.1', family: 4 }]);
  },
}));
const { Sandbox } = await import('#libs/mcp/sandbox');

const folder = fs.mkdtempSync(path.join(tmpdir(), 'sandbox-network-'));
const [app, key, cert] = ['app', 'key.pem', 'app/cert.pem'].map((name) => path.join(folder, name));
const REFUSED = { error: 'ECONNREFUSED' };
const closers = [];

async function listen(server, host = '127.0.0.1', port = 0) {
  server.seen = 0;
  server.on('connection', (socket) => {
    server.seen++;
    socket.on('error', () => undefined);
    closers.push(() => socket.destroy());
  });
  await once(server.listen(port, host), 'listening');
  closers.push(() => server.close());
  return Object.assign(server, { port: server.address().port });
}

/** It answers only once the client has closed its half. */
const counter = (...where) =>
  listen(
    net.createServer({ allowHalfOpen: true }, (socket) => {
      socket.resume().on('end', () => socket.end(`${socket.bytesRead} bytes`));
    }),
    ...where,
  );

const ENVIRONMENT = {
  DATABASE_URL: 'postgres://unused/unused',
  GATEHOUSE_MASTER_KEY: Buffer.alloc(32).toString('base64'),
  GATEHOUSE_DATA_DIR: `${folder}/data`,
  MCP_STDIO_SERVERS_ENABLED: 'true',
  GATEHOUSE_STDIO_NETWORK: 'true',
  GATEHOUSE_STDIO_MOUNTS: app,
};

async function probe(access, settings = {}) {
  const sandbox = new Sandbox(readConfig({ ...ENVIRONMENT, ...settings }));
  closers.push(() => sandbox.close());
  const child = await sandbox.launch({
    command: 'node',
    args: [`${app}/probe.mjs`],
    env: { NODE_EXTRA_CA_CERTS: cert, SSL_CERT_FILE: cert, GIT_SSL_CAINFO: cert },
    sandbox: { read: [app], write: [], network: false, ...access },
  });
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function ask(...request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value } = await lines.next();
    if (!value) throw new Error(`${await child.exited}: ${said}`);
    return JSON.parse(value);
  }
  return { child, ask, said: () => said };
}

beforeAll(() => {
  fs.chmodSync(folder, 0o755);
  fs.mkdirSync(app, { mode: 0o755 });
  fs.copyFileSync('test/support/network-probe.js', `${app}/probe.mjs`);
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=DNS:api.test,DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
});
afterEach(async () => {
  await Promise.all(closers.splice(0).map((close) => close()));
  lookedUp.length = 0;
});
afterAll(() => fs.rmSync(folder, { recursive: true }));

it('lets clients that know of no proxy reach a named host, with TLS from end to end', async () => {
  const refs = `${'1'.repeat(40)}\trefs/heads/main\n`;
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const { port } = await listen(
    https.createServer(tls, ({ url }, response) =>
      response.end(url.includes('/info/refs') ? refs : 'hello'),
    ),
  );
  const { ask } = await probe({ hosts: ['api.test', `localhost:${port}`] });
  const python = 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())';
  for (const url of [`https://api.test:${port}/`, `https://localhost:${port}/`]) {
    expect(await ask('fetch', url)).toBe('hello');
    expect(await ask('https', url)).toBe('hello');
    expect(await ask('run', '/usr/bin/python3', '-c', python, url)).toBe('hello\n');
    expect(await ask('run', 'curl', '-sS', '--cacert', cert, url)).toBe('hello');
    expect(await ask('run', 'git', 'ls-remote', `${url}repo`)).toBe(refs);
  }
});

it('goes through an outbound proxy to the checked address, and notes its refusal', async () => {
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const { port } = await listen(https.createServer(tls, (_, response) => response.end('hello')));
  const [other, proxy] = [await counter(), await startTinyproxy(`ConnectPort ${port}`)];
  closers.push(proxy.stop);
  const { ask, said } = await probe({ hosts: ['api.test'] }, proxy.variables);
  expect(await ask('fetch', `https://api.test:${port}/`)).toBe('hello');
  await eventually(() => proxy.asked().includes(`CONNECT 127.0.0.1:${port}`));
  expect(await ask('tcp', 'api.test', other.port)).toHaveProperty('error');
  await eventually(() =>
    said().includes(`HTTPS_PROXY refused to connect to api.test:${other.port}`),
  );
  expect(other.seen).toBe(0);
});

it('reaches the host that it was given, and neither another nor that one by another spelling', async () => {
  const given = await counter();
  const { port } = given;
  const [otherHost, otherPort] = [await counter('127.0.0.2', port), await counter()];

  const byName = await probe({ hosts: [`db.test:${port}`], network: true });
  const byLocalhost = await probe({ hosts: [`localhost:${port}`] });
  const byAddress = await probe({ hosts: [`127.0.0.1:${port}`] });
  for (const [{ ask }, host, others] of [
    [byName, 'db.test', ['localhost', '127.0.0.1', '127.1', '2130706433', '::1']],
    [byLocalhost, 'localhost', ['127.0.0.1', '127.1', '2130706433']],
    [byAddress, '127.0.0.1', ['localhost', '::1']],
  ]) {
    expect(await ask('tcp', host, port)).toBe('4 bytes');
    expect(await ask('tcp', host, otherPort.port)).toEqual(REFUSED);
    for (const other of [...others, '127.0.0.2', '::ffff:127.0.0.1', '0.0.0.0'])
      expect([other, await ask('tcp', other, port)]).toEqual([other, REFUSED]);
    for (const other of ['alias.test', 'www.db.test', 'db.test.alias.test'])
      expect(await ask('tcp', other, port)).toEqual({ error: 'ENOTFOUND' });
  }
  expect(await byLocalhost.ask('fetch', `http://[::1]:${port}/`)).toHaveProperty('error');
  expect([given.seen, otherHost.seen, otherPort.seen]).toEqual([3, 0, 0]);

  for (const wanted of ['alias.test', `db.test:${otherPort.port}`, `127.0.0.2:${port}`])
    expect(byName.said()).toContain(`Gatehouse: refused ${wanted}: it is not in sandbox.hosts\n`);
});

it('sends no lookup and no datagram out', async () => {
  const udp = dgram.createSocket('udp4');
  const datagrams = [];
  await once(udp.on('message', (data) => datagrams.push(data)).bind(0, '127.0.0.1'), 'listening');
  closers.push(() => udp.close());
  const { port } = await counter();
  const { ask } = await probe({ hosts: ['*.db.test', '127.0.0.1'] });

  expect(await ask('lookup', 'secret.elsewhere.test')).toEqual({ error: 'ENOTFOUND' });
  expect(await ask('lookup', 'db.test')).toEqual({ error: 'ENOTFOUND' });
  expect(await ask('resolve', 'secret.db.test', 'TXT')).toEqual({ error: 'ENODATA' });
  expect(await ask('resolve', 'secret.db.test', 'A')).toEqual([expect.stringMatching(/^44\.128/)]);
  await ask('run', 'bash', '-c', `echo secret > /dev/udp/127.0.0.1/${udp.address().port}`);
  expect(await ask('tcp', 'EU.db.test.', port)).toBe('4 bytes');
  expect(lookedUp).toEqual(['eu.db.test']);
  expect(datagrams).toEqual([]);
});

it('leaves a named host to the egress guard', async () => {
  const server = await counter();
  const { ask, said } = await probe(
    { hosts: ['db.test', '127.0.0.1'] },
    { GATEHOUSE_EGRESS_ALLOW: '127.0.0.2/32' },
  );
  expect(await ask('tcp', '127.0.0.1', server.port)).toEqual(REFUSED);
  expect(await ask('tcp', 'db.test', server.port)).toHaveProperty('error');
  expect(server.seen).toBe(0);
  await eventually(() => /refused db\.test:\d+: .*GATEHOUSE_EGRESS_ALLOW/.test(said()));
});

it('keeps a server that asks only for the network from loopback, unless the operator lists it', async () => {
  const server = await counter();
  const hosts = ['127.0.0.1', 'localhost', 'any.test'];
  const byDefault = await probe({ network: true });
  for (const host of hosts)
    expect(await byDefault.ask('tcp', host, server.port)).toHaveProperty('error');
  expect(server.seen).toBe(0);

  const listed = await probe({ network: true }, { GATEHOUSE_EGRESS_ALLOW: '127.0.0.1/32' });
  for (const host of hosts) expect(await listed.ask('tcp', host, server.port)).toBe('4 bytes');
});

it("keeps the server's own loopback its own", async () => {
  const outside = await counter();
  const { ask } = await probe({ hosts: ['localhost', '127.0.0.1'] });
  await ask('listen', 'localhost', outside.port);
  for (const host of ['127.0.0.1', 'localhost', '::1'])
    expect(await ask('tcp', host, outside.port, '')).toBe('own');
  expect(outside.seen).toBe(0);
});

it("does not take the port of one of the server's connections for its own listener", async () => {
  const { port } = await listen(net.createServer());
  const { ask } = await probe({ hosts: ['127.0.0.1'] });
  for (let count = 0; count < 3; count++) await ask('hold', '127.0.0.1', port);
  // One of these may be in use outside the sandbox.
  const outside = await Promise.any((await ask('ports')).map((own) => counter('127.0.0.1', own)));
  expect(await ask('tcp', '127.0.0.1', outside.port)).toBe('4 bytes');
});

it('connects a server that is getting signals', async () => {
  const server = await listen(net.createServer((socket) => socket.end('x')));
  const { ask } = await probe({ hosts: ['127.0.0.1'] });
  const python = `import signal, socket
signal.signal(signal.SIGALRM, lambda *_: None)
signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
for _ in range(30):
    with socket.create_connection(("127.0.0.1", ${server.port})) as s: print(s.recv(1).decode(), end="")
signal.setitimer(signal.ITIMER_REAL, 0)`;
  expect(await ask('run', '/usr/bin/python3', '-c', python)).toBe('x'.repeat(30));
  expect(server.seen).toBe(30);
});

it('carries much data whole, passes a reset on, and says why a host is down', async () => {
  const [{ port }, down] = [await counter(), await counter()];
  const big = await listen(net.createServer((socket) => socket.end('x'.repeat(2 ** 23))));
  const cut = await listen(
    net.createServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
  );
  down.close();
  const { ask, said } = await probe({ hosts: ['db.test', 'localhost'] });
  expect(await ask('tcp', 'db.test', port, 'x', 2 ** 25)).toBe(`${2 ** 25} bytes`);
  expect(await ask('tcp', 'db.test', big.port, '')).toHaveLength(2 ** 23);
  expect(await ask('fetch', `http://db.test:${cut.port}`)).toEqual({ error: 'ECONNRESET' });
  expect(await ask('tcp', 'localhost', down.port)).toEqual(REFUSED);
  await eventually(() => /could not connect to localhost:\d+: .*ECONNREFUSED/.test(said()));
});

it('bounds open connections, and closes them with the process', async () => {
  const server = await listen(net.createServer((socket) => socket.resume()));
  const open = () => new Promise((resolve) => server.getConnections((_, count) => resolve(count)));
  const { child, ask, said } = await probe({ hosts: ['db.test'] });
  const hold = () => ask('hold', 'db.test', server.port);
  for (let count = 1; count <= LIMITS.connectionsPerSandbox; count++)
    expect(await hold()).toBe(count);
  expect(await hold()).toEqual(REFUSED);
  await eventually(() => said().includes(`limit of ${LIMITS.connectionsPerSandbox} open`));

  await ask('release');
  await eventually(async () => (await open()) === 0);
  expect(await hold()).toBe(1);
  await eventually(async () => (await open()) === 1);
  await child.stop();
  await eventually(async () => (await open()) === 0);
});

it('works for a Gatehouse that is not root, and ends when that is killed', async () => {
  const { port } = await listen(net.createServer((socket) => socket.write('hello')));
  const script = `${app}/wait.py`;
  fs.writeFileSync(
    script,
    `import socket, time
print(socket.create_connection(("localhost", ${port})).recv(5).decode(), flush=True)
time.sleep(60)`,
  );
  const sandbox = { read: [app], write: [], network: false, hosts: [`localhost:${port}`] };
  const command = { command: '/usr/bin/python3', args: [script], env: {}, sandbox };
  const main = `import { readConfig } from '#libs/platform/config';
    import { Sandbox } from '#libs/mcp/sandbox';
    if (process.getuid() === 0) for (const set of ['setgid', 'setuid']) process[set](65533);
    const child = await new Sandbox(readConfig(process.env)).launch(JSON.parse(process.env.RUN));
    for (const output of [child.stdout, child.stderr]) output.pipe(process.stdout);`;
  const env = {
    ...ENVIRONMENT,
    GATEHOUSE_DATA_DIR: `${folder}/unused`,
    PATH: '/usr/local/bin:/usr/bin',
    RUN: JSON.stringify(command),
  };
  const parent = spawn(process.execPath, ['--input-type=module', '-e', main], { env });
  closers.push(() => parent.kill('SIGKILL'));
  const [output] = await Promise.race([once(parent.stdout, 'data'), once(parent.stderr, 'data')]);
  expect(String(output)).toMatch(/^hello/);

  const childrenOf = (pid) =>
    fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ');
  const [bubblewrap] = childrenOf(parent.pid);
  const helpers = () => processesWith('gatehouse-network').map(String);
  const helper = childrenOf(bubblewrap).find((pid) => helpers().includes(pid));
  expect(helper).toBeDefined();
  parent.kill('SIGKILL');
  await eventually(() => processesWith(script).length === 0 && !helpers().includes(helper));
});

it("gives the server none of the helper's channels", async () => {
  const { ask } = await probe({ hosts: ['db.test'] });
  const open = (await ask('run', 'ls', '-l', '/proc/1/fd/', '/proc/2/fd/')).split('\n');
  const channels = open.filter((line) => /socket:|seccomp/.test(line));
  // Besides its three streams, it has a socket for each of those of `ls`.
  const [own, ofLs] = [/ [012] -> /, 3];
  expect(channels.filter((line) => own.test(line)).length).toBeGreaterThanOrEqual(3);
  expect(channels.filter((line) => !own.test(line))).toHaveLength(ofLs);
});

it('shows the harmless parts of /etc, and no other', async () => {
  const { ask } = await probe({ hosts: ['db.test'] });
  const files = (await ask('run', 'find', '/etc', '-maxdepth', '2')).split('\n');
  expect(files).toEqual(expect.arrayContaining(['/etc/fonts/fonts.conf', '/etc/os-release']));
  const secret = /shadow|npmrc|pip\.conf|gitconfig|apikeys|machine-id|ssh$|private|postgresql/;
  expect(files.filter((file) => secret.test(file) && !file.includes('alternatives'))).toEqual([]);
});

it('launches nothing where hosts are not allowed, or cannot be enforced', async () => {
  const access = { hosts: ['db.test'] };
  await expect(probe(access, { GATEHOUSE_STDIO_NETWORK: 'false' })).rejects.toThrow(
    'GATEHOUSE_STDIO_NETWORK',
  );
  const weak = { GATEHOUSE_STDIO_BUBBLEWRAP: '/missing', GATEHOUSE_STDIO_WEAK_ISOLATION: '1' };
  await expect(probe(access, weak)).rejects.toThrow('sandbox.hosts cannot be enforced');
});
