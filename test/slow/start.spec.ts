import { statSync } from 'node:fs';
import path from 'node:path';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { eventually, Program } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { MockServer } from '../support/mock-server.js';

let gatehouse;
afterEach(() => gatehouse.destroy());

const refusal = (command, variables?) => gatehouse.run(command, variables).fails();

test('a data directory serves one process at a time, and survives a stop and a kill', async () => {
  gatehouse = await Gatehouse.prepare();
  const first = await gatehouse.start();
  for (const part of [gatehouse.apiUrl, gatehouse.proxyUrl, 'embedded, in', 'tenants create'])
    expect(first.output).toContain(part);
  for (const url of [gatehouse.apiUrl, gatehouse.proxyUrl])
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect(statSync(path.join(gatehouse.dataDir, 'master.key')).mode & 0o777).toBe(0o600);
  const tenant = await Tenant.signUp(gatehouse.apiUrl);
  expect(await refusal('start')).toMatch(/already running/);
  expect(await first.stop('SIGINT')).toBe(0);

  const second = await gatehouse.start();
  const { id } = await tenant.addAgent('user');
  second.child.kill('SIGKILL');
  await gatehouse.start();
  expect((await tenant.api('GET', '/agents')).items).toMatchObject([{ id }]);
  expect((await tenant.verify()).status).toBe('intact');
});

test('a signal to `npm start` reaches Gatehouse', async () => {
  gatehouse = await Gatehouse.prepare();
  const npm = new Program('npm', ['start'], { env: gatehouse.env });
  await npm.ready(/tenants create/);
  expect(await npm.stop()).toBe(0);
  await expect(fetch(`${gatehouse.proxyUrl}/readyz`)).rejects.toThrow();
});

test('a wrong or missing variable stops start-up and is named', async () => {
  gatehouse = await Gatehouse.prepare();
  expect(await refusal('start', { GATEHOUSE_TENANT_RATE: 'fast' })).toMatch(
    /^GATEHOUSE_TENANT_RATE must be/,
  );
  expect(await refusal('migrate')).toMatch(/^DATABASE_URL must be set/);
  expect(await refusal('proxy', { DATABASE_URL: 'postgres://127.0.0.1/unused' })).toMatch(
    /^GATEHOUSE_MASTER_KEY must be set/,
  );
});

test('behind a balancer, sign-up needs the token, loopback is out of reach, and clients keep their addresses', async () => {
  gatehouse = await Gatehouse.prepare({
    GATEHOUSE_PROXY_URL: 'https://gateway.example.com',
    GATEHOUSE_OPERATOR_TOKEN: 'operator-token',
    GATEHOUSE_TRUSTED_PROXIES: '127.0.0.1/32',
  });
  await gatehouse.start();
  expect(gatehouse.output).toContain('GATEHOUSE_OPERATOR_TOKEN is short');
  const post = (route, token, body) =>
    fetch(`${gatehouse.apiUrl}/v1/tenants${route}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const acme = { name: 'Acme', slug: 'acme', ownerEmail: 'a@example.com' };
  expect((await post('', 'guess', acme)).status).toBe(401);
  const { apiKey, proxyUrl } = await (await post('', 'operator-token', acme)).json();
  expect(proxyUrl).toBe('https://gateway.example.com/t/acme/mcp');

  const server = await MockServer.start();
  for (const host of ['127.0.0.1', 'localhost', '0x7f.1', '[::ffff:127.0.0.1]']) {
    const response = await post('/acme/servers', apiKey, {
      name: 'a',
      url: server.url.replace('127.0.0.1', host),
    });
    expect(await response.json()).toMatchObject({
      code: 'address_not_allowed',
      detail: expect.stringContaining('through a connector'),
    });
  }
  const checked = await post('/acme/servers/check', apiKey, {
    servers: [{ name: 'a', url: server.url }],
  });
  expect((await checked.json()).items[0].faults[0]).toContain('through a connector');
  const withAuth = { name: 'a', url: server.url, auth: { type: 'personal' } };
  expect((await (await post('/acme/servers', apiKey, withAuth)).json()).detail).toContain(
    'through a connector',
  );
  await server.stop();
  expect(server.requests).toEqual([]);

  const forwarded = (address) => ({
    headers: { authorization: 'Bearer wrong', 'x-forwarded-for': `192.0.2.99, ${address}` },
  });
  await fetch(`${gatehouse.proxyUrl}/t/acme/mcp`, forwarded('192.0.2.1'));
  await fetch(`${gatehouse.apiUrl}/v1/tenants/acme/agents`, forwarded('192.0.2.2'));
  const log = await eventually(async () => {
    const headers = { authorization: `Bearer ${apiKey}` };
    const url = `${gatehouse.apiUrl}/v1/tenants/acme/audit/events?type=auth.failed`;
    const { items } = await (await fetch(url, { headers })).json();
    return items.length === 2 && items;
  });
  expect(log.flatMap(({ addresses }) => addresses).sort()).toEqual(['192.0.2.1', '192.0.2.2']);
});
